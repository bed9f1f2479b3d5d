package edge

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
)

// MaxBody is the size of the largest request body, unless a route says otherwise.
const MaxBody = 1 << 20

// The content types of answers.
const (
	JSON        = "application/json"
	ProblemJSON = "application/problem+json"
)

var errInterrupted = refusal.Declare(http.StatusServiceUnavailable, "interrupted",
	"The request was cut short, because the server is stopping or the client left.",
	"Look at what it did, and send it again if need be.")

// A Problem is a refusal as a client gets it.
type Problem struct {
	Type       string   `json:"type"`
	Code       string   `json:"code"`
	Status     int      `json:"status"`
	Message    string   `json:"message"`
	Fix        string   `json:"fix"`
	Docs       string   `json:"docs"`
	Error      string   `json:"error" jsonschema:"The same as message."`
	IDs        []string `json:"ids,omitempty"`
	Suggestion string   `json:"suggestion,omitempty"`
	RetryAfter int      `json:"retry_after,omitempty" jsonschema:"In seconds."`
}

// Problem returns what a client may be told of err. If the failure is ours, it
// is logged as having happened while doing what.
func (e *Edge) Problem(what string, err error) Problem {
	if errors.Is(err, context.Canceled) {
		err = errInterrupted
	}
	if refusal.Ours(err) {
		e.log.Error("request failed", "request", what, "error", err)
	}
	r := refusal.From(err)
	page := e.cfg.PublicURL + "/errors/" + r.Code
	return Problem{
		Type: page, Code: r.Code, Status: r.Status, Message: r.Message, Fix: r.Fix, Docs: page + ".md", Error: r.Message,
		IDs: r.IDs, Suggestion: r.Suggestion, RetryAfter: r.RetryAfter,
	}
}

// Refuse answers with err as a [Problem], of type [ProblemJSON] unless w is set to [JSON].
func (e *Edge) Refuse(w http.ResponseWriter, r *http.Request, err error) {
	p, h := e.Problem(r.Pattern, err), w.Header()
	if h.Get("Content-Type") != JSON {
		h.Set("Content-Type", ProblemJSON)
	}
	if p.RetryAfter > 0 {
		h.Set("Retry-After", strconv.Itoa(p.RetryAfter))
	}
	if p.Status == http.StatusUnauthorized && h.Get("WWW-Authenticate") == "" {
		h.Set("WWW-Authenticate", "Bearer")
	}
	body, _ := plainjson.Line(p) // strings and numbers cannot fail
	Write(w, p.Status, h.Get("Content-Type"), body)
}

// Write sends a whole answer.
func Write(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // if the client has left, there is nobody to tell
}

// Download sends a stranger's file so that no browser will run or show it.
func Download(w http.ResponseWriter, filename, contentType string, data []byte) {
	const slowLink = 32 << 10 // bytes a second
	Extend(w, answerTime+time.Duration(len(data)/slowLink)*time.Second)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	Write(w, http.StatusOK, contentType, data)
}

// ReadBody returns r's body, or refuses one of more than limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength <= limit {
		body, err := io.ReadAll(&arrival{Reader: http.MaxBytesReader(w, r.Body, limit), x: exchangeOf(r)})
		if err == nil {
			return body, nil
		}
		if _, over := errors.AsType[*http.MaxBytesError](err); !over {
			return nil, refusal.Invalid("The body did not arrive whole.").Fixing("Send the request again.")
		}
	}
	return nil, refusal.TooLarge.Saying("The body is larger than %d bytes.", limit)
}
