package server

import (
	"net/http"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/internal/version"
	"example.com/cubby/server/edge"
	"example.com/cubby/store"
)

// health is the answer of /healthz.
type health struct {
	Status   string `json:"status"`
	Version  string `json:"version"`
	Domain   string `json:"domain"`
	SMTPPort int    `json:"smtp_port"`
}

func (s *Server) mountHealth() {
	s.Edge.Handle(http.MethodGet, "/healthz", func(w http.ResponseWriter, r *http.Request) {
		if s.App.DB.View(func(*store.Tx) error { return nil }) != nil {
			s.Edge.Refuse(w, r, refusal.StorageUnavailable)
			return
		}
		body, _ := edge.Marshal(health{"ok", version.String(), s.Ready.Domain, s.smtp.Port()}) // strings and numbers cannot fail
		edge.Write(w, http.StatusOK, edge.JSON, body)
	})
}
