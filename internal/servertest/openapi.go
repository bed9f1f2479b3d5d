package servertest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

// described is the API's description. All instances have the same, so the first one's serves.
var described struct {
	once   sync.Once
	router routers.Router
	err    error
}

func (s *Server) description() (routers.Router, error) {
	described.once.Do(func() {
		rec := httptest.NewRecorder()
		s.Edge.ServeHTTP(rec, httptest.NewRequest(http.MethodGet, "http://localhost/openapi.json", nil))
		doc, err := openapi3.NewLoader().LoadFromData(rec.Body.Bytes())
		if described.err = err; err == nil {
			doc.Servers = nil
			described.router, described.err = legacy.NewRouter(doc) // which validates it
		}
	})
	return described.router, described.err
}

// validate holds an answer of the API to its description.
func (s *Server) validate(r *http.Request, res *Response) error {
	if !strings.HasPrefix(r.URL.Path, "/v1/") {
		return nil
	}
	router, err := s.description()
	if err != nil {
		return fmt.Errorf("/openapi.json: %w", err)
	}
	route, params, err := router.FindRoute(r)
	switch {
	case err != nil && res.Status < http.StatusBadRequest:
		return fmt.Errorf("/openapi.json lacks the route: %w", err)
	case err != nil, res.Status == http.StatusMisdirectedRequest, res.Status == http.StatusMethodNotAllowed:
		return nil // no route gave this answer
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route},
		Status:                 res.Status,
		Header:                 res.Header,
		Body:                   io.NopCloser(bytes.NewReader(res.Body)),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	})
}
