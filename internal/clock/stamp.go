package clock

import "time"

// Day is a day in UTC, which always has 24 hours.
const Day = 24 * time.Hour

// A Stamp is a moment as records and answers hold it: Unix milliseconds on
// disk, RFC 3339 in UTC in JSON. Zero means never, and is null in JSON.
type Stamp int64

// At returns the stamp of t.
func At(t time.Time) Stamp {
	if t.IsZero() {
		return 0
	}
	return Stamp(t.UnixMilli())
}

// Time returns the moment in UTC.
func (s Stamp) Time() time.Time { return time.UnixMilli(int64(s)).UTC() }

// Add returns the moment d later.
func (s Stamp) Add(d time.Duration) Stamp { return s + Stamp(d.Milliseconds()) }

// Sub returns the time from t to s.
func (s Stamp) Sub(t Stamp) time.Duration { return time.Duration(s-t) * time.Millisecond }

// Reached reports whether s is set and no later than now.
func (s Stamp) Reached(now Stamp) bool { return s != 0 && s <= now }

// Tomorrow returns the start of the next day in UTC.
func (s Stamp) Tomorrow() Stamp { return At(s.Time().Truncate(Day).Add(Day)) }

func (s Stamp) String() string { return string(s.append(nil)) }

func (s Stamp) append(b []byte) []byte {
	// The seconds go through time's fast path, which a layout of our own would miss.
	t := s.Time()
	b = t.AppendFormat(b, time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// MarshalJSON implements [json.Marshaler].
func (s Stamp) MarshalJSON() ([]byte, error) {
	if s == 0 {
		return []byte("null"), nil
	}
	return append(s.append(append(make([]byte, 0, 26), '"')), '"'), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Stamp) UnmarshalJSON(b []byte) error {
	var t time.Time
	err := t.UnmarshalJSON(b)
	*s = At(t)
	return err
}
