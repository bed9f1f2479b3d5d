package trials_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"example.com/cubby/client"
	"example.com/cubby/internal/need"
)

func TestDemoPrintsACode(t *testing.T) {
	t.Parallel()
	if out := serve(t).cubby("demo"); !regexp.MustCompile(`^\d{6}$`).MatchString(out) {
		t.Errorf("demo printed:\n%s", out)
	}
}

// TestIndependentClients runs with the default settings, the proof of work's difficulty included.
func TestIndependentClients(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(need.Shared(t, "sources/replyz-signup.txt"))
	check(t, err)
	swaks, modules := need.Program(t, "swaks"), need.NodeModules(t)
	node := func(args ...string) string {
		cmd := exec.Command("node", args...)
		cmd.Dir = modules
		return output(t, cmd)
	}
	p := serve(t)

	solver := regexp.MustCompile(`(?ms)^import \{ createHash \}.*?^const nonce = .*?$`).Find(page)
	var agent client.SignedUp
	check(t, json.Unmarshal([]byte(node("--input-type=module", "-e", fmt.Sprintf(`
		const { challenge, difficulty } = await (await fetch("%[1]s/v1/signup/challenge")).json();
		%[2]s
		const body = JSON.stringify({ challenge, nonce, agent_name: "Atlas" });
		console.log(await (await fetch("%[1]s/v1/signup", { method: "POST", body })).text());`, p.URL, solver))), &agent))
	p.env = append(p.env, "CUBBY_API_KEY="+agent.APIKey)
	wantCode := func(sender, want string) {
		if got := p.cubby("wait", "--code"); got != want {
			t.Errorf("from %s: printed %q, want %s", sender, got, want)
		}
	}

	output(t, exec.Command(swaks, "--server", p.SMTP, "--helo", "example.org", "--pipeline", "--from", "shop@example.org",
		"--to", agent.Inbox.Address, "--header", "Subject: Confirm your address", "--body", "Your verification code is 048291."))
	wantCode("swaks", "048291")

	host, port, _ := net.SplitHostPort(p.SMTP)
	node("send-code.mjs", host, port, agent.Inbox.Address, "735 016")
	wantCode("nodemailer", "735016")
}
