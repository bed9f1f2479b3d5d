package httpsig

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"
)

// derived holds the components of a request that are not headers and take no parameter (RFC 9421, section 2.2).
var derived = map[string]func(*http.Request) string{
	"@method":         method,
	"@path":           path,
	"@query":          func(r *http.Request) string { return "?" + r.URL.RawQuery },
	"@scheme":         scheme,
	"@authority":      authority,
	"@request-target": target,
	"@target-uri":     func(r *http.Request) string { return scheme(r) + "://" + authority(r) + target(r) },
}

func nameOf(component httpsfv.Item) string {
	name, _ := component.Value.(string)
	return name
}

func componentValue(r *http.Request, component httpsfv.Item) (string, error) {
	name, params := nameOf(component), component.Params
	switch value, isDerived := derived[name]; {
	case name == "" || name != strings.ToLower(name):
		return "", errors.New("a component's name must be in lower case and in quotes")
	case isDerived && len(params.Names()) == 0:
		return value(r), nil
	case name == "@query-param" && slices.Equal(params.Names(), []string{"name"}):
		return queryParam(r, stringParam(params, "name"))
	case strings.HasPrefix(name, "@"):
		return "", errors.New("a request has no such component")
	}
	return headerValue(r, name, params)
}

func stringParam(params *httpsfv.Params, name string) string {
	value, _ := params.Get(name)
	text, _ := value.(string)
	return text
}

func method(r *http.Request) string {
	return cmp.Or(r.Method, http.MethodGet)
}

// target returns the path and query as they go over the wire, which r.URL may spell differently.
func target(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

func path(r *http.Request) string {
	path, _, _ := strings.Cut(target(r), "?")
	return path
}

func scheme(r *http.Request) string {
	if r.TLS != nil {
		return cmp.Or(r.URL.Scheme, "https")
	}
	return cmp.Or(r.URL.Scheme, "http")
}

func host(r *http.Request) string {
	return cmp.Or(r.Host, r.URL.Host)
}

func authority(r *http.Request) string {
	defaultPort := ":80"
	if scheme(r) == "https" {
		defaultPort = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(host(r)), defaultPort)
}

// formEncoding corrects url.QueryEscape to the encoding of RFC 9421, section 2.2.8.
var formEncoding = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

func queryParam(r *http.Request, encodedName string) (string, error) {
	name, err := url.QueryUnescape(encodedName)
	values := r.URL.Query()[name]
	if err != nil || len(values) != 1 {
		return "", errors.New("the query does not have exactly one such parameter")
	}
	return formEncoding.Replace(url.QueryEscape(values[0])), nil
}

// headerValue follows RFC 9421, section 2.1.
func headerValue(r *http.Request, name string, params *httpsfv.Params) (string, error) {
	lines := r.Header.Values(name)
	if name == "host" { // net/http moves it out of the header
		lines = []string{host(r)}
	}
	if len(lines) == 0 {
		return "", errors.New("the request has no such header")
	}
	if err := checkFieldSize(name, lines); err != nil {
		return "", err
	}
	switch strings.Join(params.Names(), ";") {
	case "":
		return strings.Join(lines, ", "), nil // net/http has trimmed them
	case "bs":
		wrapped := make([]string, len(lines))
		for i, line := range lines {
			wrapped[i] = ":" + base64.StdEncoding.EncodeToString([]byte(line)) + ":"
		}
		return strings.Join(wrapped, ", "), nil
	case "sf":
		return strictValue(name, lines)
	case "key", "key;sf", "sf;key":
		return memberValue(name, lines, stringParam(params, "key"))
	}
	return "", errors.New("a header can take only one of the parameters sf, key and bs")
}

// strictValue serialises a structured header anew. An item is written like a list of one.
func strictValue(name string, lines []string) (string, error) {
	if list, err := httpsfv.UnmarshalList(lines); err == nil {
		return httpsfv.Marshal(list)
	}
	d, err := dictionary(name, lines)
	if err != nil {
		return "", err
	}
	return httpsfv.Marshal(d)
}

func memberValue(name string, lines []string, key string) (string, error) {
	d, err := dictionary(name, lines)
	if err != nil {
		return "", err
	}
	member, ok := d.Get(key)
	if !ok {
		return "", fmt.Errorf("the header has no member %q", key)
	}
	return httpsfv.Marshal(httpsfv.List{member})
}
