// Package webhook pushes feeds to the URLs that their recipients gave.
package webhook

import (
	"context"

	"example.com/cubby/server/lifecycle"
)

// Run pushes until ctx ends.
func Run(context.Context, *lifecycle.App) {}
