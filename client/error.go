package client

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

const maxRefusalSize = 1 << 20

// An Error is a refusal by the server.
type Error struct {
	Type       string   `json:"type,omitempty"`
	Code       string   `json:"code"` // stable, such as "loop_limit"; empty if something other than Cubby answered
	Status     int      `json:"status"`
	Message    string   `json:"message"`
	Fix        string   `json:"fix"`
	Docs       string   `json:"docs,omitempty"`
	IDs        []string `json:"ids,omitempty"`         // the recipients at fault
	Suggestion string   `json:"suggestion,omitempty"`  // a name that would work
	RetryAfter int      `json:"retry_after,omitempty"` // in seconds
}

// Error returns what went wrong and what to do about it.
func (e *Error) Error() string { return e.Message + " " + e.Fix }

// ErrorCode returns the code of the refusal in err, or "" if there is none.
func ErrorCode(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// refusalIn reads a response that is no success. A proxy may have written it.
func refusalIn(res *http.Response) *Error {
	e := new(Error)
	if json.NewDecoder(io.LimitReader(res.Body, maxRefusalSize)).Decode(e) != nil || e.Code == "" {
		e = &Error{Message: "The server answered " + res.Status + ".", Fix: "Check that the URL is that of a running Cubby."}
		if to := res.Header.Get("Location"); to != "" {
			e.Fix = "It redirects to " + to + ", where no credential is sent: give the server's own URL."
		}
	}
	e.Status = res.StatusCode
	return e
}
