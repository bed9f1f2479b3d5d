package server

import (
	"context"

	"example.com/cubby/server/api"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/mcp"
	"example.com/cubby/server/oauth"
	"example.com/cubby/server/web"
	"example.com/cubby/server/webhook"
)

// mount connects the HTTP entrances.
func (s *Server) mount() (err error) {
	app := s.App
	if s.Edge, err = edge.New(app.Config, app.Accounts, app.DB.Clock.Now, app.Log); err != nil {
		return err
	}
	api.Mount(s.Edge, app)
	mcp.Mount(s.Edge, app)
	oauth.Mount(s.Edge, app)
	web.Mount(s.Edge, app, s.diagnose)
	s.mountHealth()
	return nil
}

// startWorkers starts what runs without being asked.
func (s *Server) startWorkers() {
	s.work(s.housekeep)
	s.work(func(ctx context.Context) { webhook.Run(ctx, s.App) })
	s.work(func(ctx context.Context) { s.App.Mail.RunOutbox(ctx, s.App.Log) })
}
