package api

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/version"
	"example.com/cubby/server/edge"
)

// The parts of OpenAPI 3.1 that the description uses.
type (
	document struct {
		OpenAPI    string                          `json:"openapi"`
		Info       info                            `json:"info"`
		Servers    []serverURL                     `json:"servers"`
		Paths      map[string]map[string]operation `json:"paths"`
		Components components                      `json:"components"`
	}
	info struct {
		Title       string `json:"title"`
		Version     string `json:"version"`
		Description string `json:"description"`
	}
	serverURL struct {
		URL string `json:"url"`
	}
	components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]securityScheme     `json:"securitySchemes"`
	}
	securityScheme struct {
		Type        string `json:"type"`
		Scheme      string `json:"scheme,omitempty"`
		In          string `json:"in,omitempty"`
		Name        string `json:"name,omitempty"`
		Description string `json:"description"`
	}
	operation struct {
		ID          string                `json:"operationId"`
		Summary     string                `json:"summary"`
		Tags        []string              `json:"tags"`
		Security    []map[string][]string `json:"security"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		RequestBody *payload              `json:"requestBody,omitempty"`
		Responses   map[string]payload    `json:"responses"`
	}
	parameter struct {
		Name     string             `json:"name"`
		In       string             `json:"in"`
		Required bool               `json:"required,omitempty"`
		Schema   *jsonschema.Schema `json:"schema"`
	}
	payload struct {
		Description string           `json:"description"`
		Content     map[string]media `json:"content"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
)

var (
	pathParameter = regexp.MustCompile(`\{(\w+)\}`)
	word          = regexp.MustCompile(`[a-z0-9]+`)
)

// describe builds the OpenAPI description from the routes' own types, so that
// it cannot drift from what they do.
func (a *API) describe(routes []route) ([]byte, error) {
	problem, err := edge.Schema(reflect.TypeFor[edge.Problem]())
	if err != nil {
		return nil, err
	}
	doc := document{
		OpenAPI: "3.1.0",
		Info:    info{"Cubby", version.String(), "A mailroom for AI agents. Start with " + a.Config.PublicURL + "/llms.txt."},
		Servers: []serverURL{{a.Config.PublicURL}},
		Paths:   map[string]map[string]operation{},
		Components: components{
			Schemas:         map[string]*jsonschema.Schema{"Problem": problem},
			SecuritySchemes: map[string]securityScheme{},
		},
	}
	for _, c := range credentials {
		scheme := securityScheme{Type: "http", Scheme: "bearer"}
		if c.callers == bot {
			scheme = securityScheme{Type: "apiKey", In: "header", Name: "Signature"}
		}
		scheme.Description = "Send " + c.how + "."
		doc.Components.SecuritySchemes[c.scheme] = scheme
	}
	for _, rt := range routes {
		op, err := rt.describe()
		if err != nil {
			return nil, fmt.Errorf("describing %s %s: %w", rt.method, rt.path, err)
		}
		if doc.Paths[rt.path] == nil {
			doc.Paths[rt.path] = map[string]operation{}
		}
		doc.Paths[rt.path][strings.ToLower(rt.method)] = op
	}
	return plainjson.Line(doc)
}

func (rt route) describe() (operation, error) {
	in, err := edge.Schema(rt.in)
	if err != nil {
		return operation{}, err
	}
	out, err := edge.Schema(rt.out)
	if err != nil {
		return operation{}, err
	}
	answer := map[string]media{edge.JSON: {out}}
	if rt.out == reflect.TypeFor[written]() {
		answer = map[string]media{"*/*": {}}
	}
	op := operation{
		ID:      strings.Join(word.FindAllString(strings.ToLower(rt.method)+strings.TrimPrefix(rt.path, "/v1"), -1), "_"),
		Summary: rt.summary, Tags: []string{rt.tag}, Security: []map[string][]string{}, Parameters: rt.parameters(in),
		Responses: map[string]payload{
			strconv.Itoa(rt.status): {"Done.", answer},
			"default": {"Refused; /errors explains each code.",
				map[string]media{rt.refusals: {&jsonschema.Schema{Ref: "#/components/schemas/Problem"}}}},
		},
	}
	if rt.method != http.MethodGet && len(in.Properties) > 0 {
		op.RequestBody = &payload{"A JSON object.", map[string]media{edge.JSON: {in}}}
	}
	for _, c := range credentials {
		if rt.callers&c.callers != 0 {
			op.Security = append(op.Security, map[string][]string{c.scheme: {}})
		}
	}
	return op, nil
}

func (rt route) parameters(in *jsonschema.Schema) (list []parameter) {
	text := func(description string) *jsonschema.Schema {
		return &jsonschema.Schema{Type: "string", Description: description}
	}
	for _, match := range pathParameter.FindAllStringSubmatch(rt.path, -1) {
		list = append(list, parameter{Name: match[1], In: "path", Required: true, Schema: text("")})
	}
	if list == nil && rt.callers&(key|person) == key|person && rt.refusals == edge.ProblemJSON {
		list = append(list, parameter{Name: "account", In: "query", Schema: text("For a person with several accounts: the one meant.")})
	}
	if rt.method == http.MethodGet {
		for _, name := range in.PropertyOrder {
			list = append(list, parameter{Name: name, In: "query", Schema: in.Properties[name]})
		}
	}
	if rt.method == http.MethodPost && rt.callers != public && !rt.secret {
		list = append(list, parameter{Name: "Idempotency-Key", In: "header", Schema: text("Makes it safe to repeat the request for 24 hours.")})
	}
	return list
}
