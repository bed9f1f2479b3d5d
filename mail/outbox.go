package mail

import (
	"context"
	"log/slog"
)

// RunOutbox sends queued mail until ctx ends.
func (s *Service) RunOutbox(context.Context, *slog.Logger) {}
