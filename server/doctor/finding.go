// Package doctor finds what keeps an instance from getting mail, and says how to fix it.
package doctor

import "fmt"

// Level is how a check came out.
type Level string

// The levels of a finding.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failed  Level = "failed"
	Unknown Level = "unknown"
)

// A Finding is the outcome of one check.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// topic is what a check is about. Its methods make its findings.
type topic string

func (t topic) ok(format string, args ...any) Finding { return t.found(OK, format, args...) }

func (t topic) warning(format string, args ...any) Finding { return t.found(Warning, format, args...) }

func (t topic) failed(format string, args ...any) Finding { return t.found(Failed, format, args...) }

func (t topic) unknown(format string, args ...any) Finding { return t.found(Unknown, format, args...) }

func (t topic) found(level Level, format string, args ...any) Finding {
	return Finding{Check: string(t), Level: level, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}
