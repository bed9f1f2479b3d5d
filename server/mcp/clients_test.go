package mcp_test

import (
	"os/exec"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
)

func TestOfficialClientsCallEveryTool(t *testing.T) {
	dir := need.NodeModules(t)
	for _, c := range []struct{ library, protocol string }{
		{"sdk", "2025-11-25"}, {"client", "2025-06-18"}, {"client", "2025-11-25"}, {"client", "2026-07-28"},
	} {
		t.Run(c.library+" "+c.protocol, func(t *testing.T) {
			tm := newTeam(t, servertest.Throwaway)
			agent := tm.linkMail()
			tm.ada.Do("PATCH /v1/account", args{"send_scope": "any"}).OK()
			tm.Deliver(codeMail("482913"), agent.Address)
			tm.ada.AddParley("den")
			tm.sunny.Do("POST /v1/parleys/den/join", nil).OK()
			tm.ada.SetReplyMode("lab", "sunny", "approve")
			tm.sunny.Send("lab", "first", "atlas")
			tm.sunny.Send("lab", "second", "atlas")

			cmd := exec.CommandContext(t.Context(), "node", "mcp-tools.mjs", c.library, c.protocol, tm.URL+"/mcp", tm.ada.GrantOwner("atlas").Token)
			cmd.Dir = dir
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "called 27 tools") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
