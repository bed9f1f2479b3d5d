package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/cubby/client"
)

// A given is an argument that may be left out, but not left empty: a variable
// that a script forgot to set must not match everything.
type given string

func (g *given) UnmarshalText(text []byte) error {
	if *g = given(text); strings.TrimSpace(string(text)) == "" {
		return errors.New("it is empty")
	}
	return nil
}

// A span is a length of time such as 90s, 10m or 7d. A bare number is seconds, as in the API.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if n, notNumber := strconv.ParseUint(string(text), 10, 32); notNumber == nil {
		d, err = time.Duration(n)*time.Second, nil
	} else if n, notDays := strconv.ParseUint(strings.TrimSuffix(string(text), "d"), 10, 16); notDays == nil {
		d, err = time.Duration(n)*24*time.Hour, nil
	}
	if *s = span(d); err != nil || d < 0 {
		return fmt.Errorf("%q is not a length of time such as 90s, 10m or 7d", text)
	}
	return nil
}

// A moment is an RFC 3339 time, a local date, or a span before now.
type moment time.Time

func (m *moment) UnmarshalText(text []byte) error {
	if t, err := time.Parse(time.RFC3339, string(text)); err == nil {
		*m = moment(t)
	} else if t, err := time.ParseInLocation(time.DateOnly, string(text), time.Local); err == nil {
		*m = moment(t)
	} else if ago := span(0); ago.UnmarshalText(text) == nil {
		*m = moment(time.Now().Add(-time.Duration(ago)))
	} else {
		return fmt.Errorf("%q is neither an age such as 10m nor a time such as 2027-01-31T12:00:00Z", text)
	}
	return nil
}

// mailFilter is the flags that pick mail.
type mailFilter struct {
	Inbox   given  `placeholder:"INBOX" help:"Only this inbox, by id or address. With a +tag, only mail to that tag."`
	From    given  `placeholder:"SENDER" help:"Only from this address, domain or glob."`
	To      given  `placeholder:"ADDRESS" help:"Only mail delivered to this address, tag included."`
	Subject given  `placeholder:"TEXT" help:"Only mail whose subject contains this."`
	Search  given  `short:"q" placeholder:"WORDS" help:"Only mail that has all these words."`
	Since   moment `placeholder:"WHEN" help:"Only mail since a time (RFC 3339), a date, or an age such as 10m."`
	Unread  bool   `help:"Only unread mail."`
}

func (f mailFilter) filter() client.Filter {
	filter := client.Filter{
		Inbox: string(f.Inbox), From: string(f.From), To: string(f.To), Subject: string(f.Subject),
		Query: string(f.Search), Since: time.Time(f.Since),
	}
	if f.Unread {
		filter.Unread = &f.Unread
	}
	return filter
}

// terminalOf returns the descriptor of a stream that is a terminal.
func terminalOf(stream any) (fd int, ok bool) {
	f, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(f.Fd()), term.IsTerminal(int(f.Fd()))
}

// readInput returns all of standard input as text, or refuses more than limit bytes.
func (e *env) readInput(limit int) (string, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() { // a read cannot be interrupted
		data, err := io.ReadAll(io.LimitReader(e.in, int64(limit)+1))
		done <- result{data, err}
	}()
	select {
	case <-e.ctx.Done():
		return "", e.ctx.Err()
	case r := <-done:
		if len(r.data) > limit {
			return "", fmt.Errorf("standard input is longer than %d bytes", limit)
		}
		if r.err != nil {
			return "", fmt.Errorf("reading standard input: %w", r.err)
		}
		return decodeText(r.data)
	}
}

// decodeText reads UTF-8, or the UTF-16 with a byte order mark that Windows tools write.
func decodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return "", errors.New("the text is not UTF-8: convert it, with iconv for example")
	}
	return string(text), nil
}
