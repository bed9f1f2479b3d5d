package trials

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/internal/servertest"
)

// An outcome is how a request ends: a refusal's status and code, or one of the first two.
type outcome string

const (
	isAllowed      outcome = "allowed"
	isWithheld     outcome = "no such tool"
	isUnauthorized outcome = "401 unauthorized"
	isForbidden    outcome = "403 forbidden"
	isCrossOrigin  outcome = "403 cross_origin"
	isNotMember    outcome = "403 not_a_member"
	isSelfApproval outcome = "403 self_approval"
	isNotFound     outcome = "404 not_found"
)

// An accessRule gives each caller the outcome of the first clause that names them.
type accessRule []struct {
	who  callers
	gets outcome
}

func (r accessRule) judge(c callers) outcome {
	for _, clause := range r {
		if clause.who&c != 0 {
			return clause.gets
		}
	}
	return ""
}

// An accessRow is a request, as "METHOD /path body" or "tool arguments", and who may make it.
type accessRow struct {
	rule    accessRule
	request string
}

// An entrance is a way to make requests.
type entrance struct {
	tried callers
	door  accessRule // judges before any row's rule
	send  func(c accessCaller, request string) (outcome, *servertest.Response)
	rows  []accessRow
}

// TestAccess makes every request in the table as every caller. Each must get
// exactly its outcome and see no text that is not for it, and no refusal may
// change the data file.
func TestAccess(t *testing.T) {
	walk := accessWalk{accessWorld: newAccessWorld(t), listed: map[string]bool{}, offered: map[string]bool{}, shown: map[string]bool{}}
	for _, e := range entrances {
		for _, row := range e.rows {
			walk.row(e, row)
		}
	}
	for _, route := range walk.Edge.Routes() {
		walk.offered[placeholder.ReplaceAllString(route, "{}")] = true
	}
	for _, c := range walk.callers {
		if c.is&(anyKey|anyMCP) != 0 {
			for _, tool := range c.ToolNames() {
				walk.offered[tool] = true
			}
		}
	}
	for what := range walk.offered {
		if !walk.listed[what] {
			t.Errorf("the table lacks %s", what)
		}
	}
	for text := range audiences {
		if !walk.shown[text] {
			t.Errorf("nobody was shown %s, so its absence proves nothing", text)
		}
	}
}

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	formOffered = regexp.MustCompile(`name="do" value="([^"]+)"`)
	formListed  = regexp.MustCompile(`do=([\w.]+)`)
)

type accessWalk struct {
	*accessWorld
	listed, offered map[string]bool // routes, tools and the forms of pages
	shown           map[string]bool // private texts
}

// row tries those who are refused, and then each of the others in a world of their own.
func (w accessWalk) row(e entrance, row accessRow) {
	w.noteListed(row.request)
	var allowed []accessCaller
	for _, c := range w.callers {
		switch want := cmp.Or(e.door.judge(c.is), row.rule.judge(c.is)); {
		case c.is&e.tried == 0:
		case want == isAllowed:
			allowed = append(allowed, c)
		default:
			w.try(e, row.request, c, want)
		}
	}
	if changed := w.undo(); changed != nil {
		w.t.Errorf("%s: a refusal changed %v", row.request, changed)
	}
	for _, c := range allowed {
		w.try(e, row.request, c, isAllowed)
		w.undo()
	}
}

func (w accessWalk) noteListed(request string) {
	first, rest, _ := strings.Cut(request, " ")
	path, _, _ := strings.Cut(strings.ReplaceAll(rest, "?", " "), " ")
	w.listed[first], w.listed[first+" "+placeholder.ReplaceAllString(path, "{}")] = true, true
	if form := formListed.FindStringSubmatch(request); form != nil {
		w.listed["the form "+form[1]] = true
	}
}

func (w accessWalk) try(e entrance, request string, c accessCaller, want outcome) {
	got, answer := e.send(c, placeholder.ReplaceAllStringFunc(request, func(name string) string { return w.names[strings.Trim(name, "{}")] }))
	if got != want {
		w.t.Errorf("%s as %s: %s, want %s", request, c.name, got, want)
	}
	for text, audience := range audiences {
		if bytes.Contains(answer.Body, []byte(text)) {
			w.shown[text] = true
			if c.is&audience == 0 {
				w.t.Errorf("%s shows %s to %s", request, text, c.name)
			}
		}
	}
	if e.tried != byNobody && answer.Header.Get("Access-Control-Allow-Origin") != "" {
		w.t.Errorf("%s lets other sites read its answer", request)
	}
	for _, form := range formOffered.FindAllSubmatch(answer.Body, -1) {
		w.offered["the form "+string(form[1])] = true
	}
}

func sendHTTP(c accessCaller, request string) *servertest.Response {
	method, rest, _ := strings.Cut(request, " ")
	path, body, _ := strings.Cut(rest, " ")
	if c.is == byOtherOrigin && method == http.MethodGet {
		c.Client = c.With("Upgrade", "websocket") // the one GET whose answer a browser lets another site read
	}
	return c.Do(method+" "+path, body)
}

func sendToAPI(c accessCaller, request string) (outcome, *servertest.Response) {
	answer := sendHTTP(c, request)
	if answer.Status < http.StatusMultipleChoices || answer.Status == http.StatusUpgradeRequired { // which comes after all checks
		return isAllowed, answer
	}
	return refusalIn(answer.Status, answer.Body), answer
}

func refusalIn(status int, body []byte) outcome {
	var refusal struct{ Code, Error string }
	_ = json.Unmarshal(body, &refusal) // anything else matches no outcome
	return outcome(fmt.Sprint(status, " ", cmp.Or(refusal.Code, refusal.Error)))
}

// sendToPage reads a refusal from the page's words, since it shows no code.
func sendToPage(c accessCaller, request string) (outcome, *servertest.Response) {
	answer := sendHTTP(c, request)
	says := func(words string) bool { return bytes.Contains(answer.Body, []byte(words)) }
	signsOut := strings.Contains(answer.Header.Get("Set-Cookie"), "cubby_session=;")
	switch status := answer.Status; {
	case status == http.StatusUnauthorized, strings.HasPrefix(answer.Header.Get("Location"), "/signin") && !signsOut:
		return isUnauthorized, answer
	case status == http.StatusOK && !says(`name="confirmed"`), status == http.StatusSeeOther:
		return isAllowed, answer
	case status == http.StatusNotFound:
		return isNotFound, answer
	case status != http.StatusForbidden:
		return outcome(answer.Header.Get("Content-Type") + " " + http.StatusText(status)), answer
	case says("a page of another site"):
		return isCrossOrigin, answer
	case says("ot a member of this parley"):
		return isNotMember, answer
	}
	return isForbidden, answer
}

func useTool(c *servertest.Client, name, arguments string) *servertest.Response {
	return c.RPC("tools/call", servertest.JSON{"name": name, "arguments": json.RawMessage(arguments)})
}

func sendToTool(c accessCaller, request string) (outcome, *servertest.Response) {
	name, arguments, _ := strings.Cut(request, " ")
	answer := useTool(c.Client, name, cmp.Or(arguments, "{}"))
	if answer.Status != http.StatusOK {
		return refusalIn(answer.Status, answer.Body), answer
	}
	var rpc struct {
		Error  struct{ Message string }
		Result struct {
			IsError           bool
			StructuredContent struct {
				Status json.RawMessage
				Code   any
			}
		}
	}
	switch err, refusal := json.Unmarshal(answer.Body, &rpc), &rpc.Result.StructuredContent; {
	case strings.HasPrefix(rpc.Error.Message, "unknown tool"):
		return isWithheld, answer
	case err != nil || rpc.Error.Message != "":
		return outcome(answer.Body), answer
	case rpc.Result.IsError:
		return outcome(fmt.Sprintf("%s %v", refusal.Status, refusal.Code)), answer
	}
	return isAllowed, answer
}
