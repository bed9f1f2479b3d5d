package server

import (
	"net/http"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/internal/version"
	"example.com/cubby/server/edge"
)

// health is the answer of /healthz.
type health struct {
	Status   string `json:"status"`
	Version  string `json:"version"`
	Domain   string `json:"domain"`
	SMTPPort int    `json:"smtp_port"`
	LowDisk  bool   `json:"low_disk,omitempty"` // it serves, but turns new mail away
}

func (s *Server) mountHealth() {
	s.Edge.Handle(http.MethodGet, "/healthz", func(w http.ResponseWriter, r *http.Request) {
		if s.App.DB.Probe() != nil {
			s.Edge.Refuse(w, r, refusal.StorageUnavailable)
			return
		}
		body, _ := plainjson.Line(health{"ok", version.String(), s.Ready.Domain, s.smtp.Port(), s.App.DB.LowDisk()}) // strings and numbers cannot fail
		edge.Write(w, http.StatusOK, edge.JSON, body)
	})
}
