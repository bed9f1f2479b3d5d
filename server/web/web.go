// Package web is the web app.
package web

import (
	"context"

	"example.com/cubby/server/doctor"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

// Mount adds the web app's routes to e.
func Mount(*edge.Edge, *lifecycle.App, func(context.Context) []doctor.Finding) {}
