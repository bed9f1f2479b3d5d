// Package mcp is the mcp entrance.
package mcp

import (
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

// Mount adds the entrance's routes to e.
func Mount(*edge.Edge, *lifecycle.App) {}
