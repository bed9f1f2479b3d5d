package api

import (
	"net/http"
	"reflect"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/server/edge"
)

// callers is a set of the types of caller that a route takes. The verb behind
// it still decides what each may do.
type callers uint8

const (
	key    callers = 1 << iota // an account's API key
	bot                        // a bot's signature
	person                     // a person's token or cookie

	public   callers = 0 // no credential is looked at
	everyone         = key | bot | person
)

// credentials describes each type of caller.
var credentials = []struct {
	callers callers
	is      account.Type
	scheme  string // its name in the API's description
	how     string
}{
	{key, account.TypeAccount, "apiKey", "an account's API key as Authorization: Bearer"},
	{bot, account.TypeBot, "signature", "a bot's RFC 9421 signature"},
	{person, account.TypePerson, "personToken", "a person's token as Authorization: Bearer"},
}

func (cs callers) has(t account.Type) bool {
	for _, c := range credentials {
		if c.is == t {
			return cs&c.callers != 0
		}
	}
	return false
}

func (cs callers) String() string {
	var ways []string
	for _, c := range credentials {
		if cs&c.callers != 0 {
			ways = append(ways, c.how)
		}
	}
	return strings.Join(ways, ", or ")
}

// A route is one operation of the API.
type route struct {
	method, path string
	callers      callers
	summary      string
	tag          string // its section of the API's description
	in, out      reflect.Type
	serve        func(*call) (any, error)

	status   int               // of success
	maxBody  int64             // in bytes
	admit    func(*call) error // if set, it runs first and takes the place of the rate limit
	needBody bool              // an empty body is not taken for {}
	lenient  bool              // unknown fields and parameters are ignored
	secret   bool              // the answer must not be kept for Idempotency-Key
	refusals string            // their content type
}

// none is the input of a route that takes none.
type none struct{}

// written is the output of a route that writes its own answer.
type written struct{}

// on declares a route, as in on("GET /v1/things/{id}", key, "Returns a thing.", a.getThing).
// In is a struct that is read from the query of a GET, and otherwise from the body.
func on[In, Out any](pattern string, who callers, summary string, handle func(*call, In) (Out, error), options ...option) route {
	rt := route{
		callers: who, summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		status: http.StatusOK, maxBody: edge.MaxBody, refusals: edge.ProblemJSON,
		serve: func(c *call) (any, error) {
			var in In
			if err := c.decode(&in); err != nil {
				return nil, err
			}
			return handle(c, in)
		},
	}
	rt.method, rt.path, _ = strings.Cut(pattern, " ")
	for _, apply := range options {
		apply(&rt)
	}
	return rt
}

// section gives routes their tag and any options that they share.
func section(tag string, routes []route, options ...option) []route {
	for i := range routes {
		routes[i].tag = tag
		for _, apply := range options {
			apply(&routes[i])
		}
	}
	return routes
}

type option func(*route)

func lenient(rt *route)   { rt.lenient = true }
func secret(rt *route)    { rt.secret = true }
func needsBody(rt *route) { rt.needBody = true }

// plainRefusals suits bot, parley and feed routes, whose clients expect application/json.
func plainRefusals(rt *route) { rt.refusals = edge.JSON }

func status(code int) option                    { return func(rt *route) { rt.status = code } }
func maxBody(bytes int64) option                { return func(rt *route) { rt.maxBody = bytes } }
func admittedBy(admit func(*call) error) option { return func(rt *route) { rt.admit = admit } }
