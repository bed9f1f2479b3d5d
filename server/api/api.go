// Package api is the REST entrance. A handler decodes, calls one verb and
// returns its result; the route table also yields the OpenAPI description.
package api

import (
	"slices"

	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

// API serves /v1 and the documents that describe it.
type API struct {
	*lifecycle.App
	edge *edge.Edge
}

// Mount adds the API's routes to e.
func Mount(e *edge.Edge, app *lifecycle.App) {
	a := &API{App: app, edge: e}
	routes := slices.Concat(a.accountRoutes(), a.mailRoutes(), a.sendRoutes(), a.parleyRoutes(), a.feedRoutes(), a.tokenRoutes())
	for _, rt := range routes {
		e.Handle(rt.method, rt.path, a.handler(rt))
	}
	a.mountDocs(routes)
}
