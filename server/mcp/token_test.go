package mcp_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
)

func (tm team) refresh(token string) *servertest.Response {
	return tm.Anonymous().Do("POST /v1/mcp/token", args{"grant_type": "refresh_token", "refresh_token": token})
}

func (tm team) issue(bot string) *servertest.Client {
	return tm.Bearer(tm.ada.Do("POST /v1/bots/"+bot+"/tokens", args{"label": "laptop"}).As[struct{ Token string }]().Token)
}

func (tm team) tokens(bot string) []lifecycle.BotToken {
	return tm.ada.Get("/v1/bots/" + bot + "/tokens").As[struct{ Tokens []lifecycle.BotToken }]().Tokens
}

func works(c *servertest.Client) { c.Server.T.Helper(); c.Tool("whoami", nil).OK() }

func dead(c *servertest.Client) {
	c.Server.T.Helper()
	if p := c.RPC("ping", args{}).Refused(401, "unauthorized"); !strings.Contains(p.Message, "revoked, or its bot was disabled, deleted") {
		c.Server.T.Errorf("the reason is %q", p.Message)
	}
}

func TestMintRefreshAndRevoke(t *testing.T) {
	tm := newTeam(t)
	first := tm.atlas.Mint()
	if !strings.HasPrefix(first.AccessToken, "bpa_") || !strings.HasPrefix(first.RefreshToken, "bpr_") ||
		first.ExpiresIn != 3600 || first.Bot != "atlas" || first.MCPURL != tm.URL+"/mcp" {
		t.Errorf("minted %+v", first)
	}
	dead(tm.Bearer(first.RefreshToken))
	tm.refresh(first.AccessToken).Refused(401, "unauthorized")
	tm.Clock.Advance(time.Hour)
	dead(tm.Bearer(first.AccessToken))

	second := tm.refresh(first.RefreshToken).As[lifecycle.Tokens]()
	tm.refresh(first.RefreshToken).Refused(401, "unauthorized")
	tm.Restart()
	works(tm.Bearer(second.AccessToken))

	lasting, grant := tm.issue("atlas"), tm.ada.GrantOwner("atlas")
	tm.atlas.Do("DELETE /v1/mcp/token", nil).OK()
	dead(tm.Bearer(second.AccessToken))
	tm.refresh(second.RefreshToken).Refused(401, "unauthorized")
	works(lasting)
	works(grant)

	third := tm.atlas.Mint()
	tm.Clock.Advance(30 * clock.Day)
	tm.Housekeep()
	tm.refresh(third.RefreshToken).Refused(401, "unauthorized")
	works(lasting)

	data, err := os.ReadFile(tm.Config.Data)
	if err != nil || strings.Contains(string(data), lasting.Token) || strings.Contains(string(data), third.RefreshToken[:20]) {
		t.Errorf("the data file holds a token (%v)", err)
	}
}

func TestOnlyABotsSignatureMints(t *testing.T) {
	tm := newTeam(t)
	for _, c := range []*servertest.Client{tm.Anonymous(), tm.ada.Client, tm.atlas.MCP(), tm.NewBot("atlas").Client} {
		c.Do("POST /v1/mcp/token", nil).Refused(401, "unauthorized")
	}
	tm.Anonymous().Do("POST /v1/mcp/token", args{"grant_type": "password"}).Refused(400, "invalid_request")
	tm.refresh("").Refused(400, "invalid_request")
}

func TestABotKeepsTwentyPairs(t *testing.T) {
	tm := newTeam(t)
	grant := tm.ada.GrantOwner("atlas")
	var minted []*servertest.Client
	for range 21 {
		tm.Clock.Advance(time.Second)
		minted = append(minted, tm.atlas.MCP())
	}
	dead(minted[0])
	works(minted[1])
	works(grant)
}

func TestWhatEndsABotEndsItsTokens(t *testing.T) {
	for name, end := range map[string]func(tm team){
		"disabled and enabled": func(tm team) {
			tm.ada.Do("PATCH /v1/bots/atlas", args{"disabled": true}).OK()
			tm.ada.Do("POST /v1/bots/atlas/tokens", nil).Refused(409, "conflict")
			tm.ada.Do("PATCH /v1/bots/atlas", args{"disabled": false}).OK()
		},
		"a new key": func(tm team) { tm.ada.Do("PATCH /v1/bots/atlas", args{"public_key": tm.NewBot("x").PublicKey()}).OK() },
		"deleted":   func(tm team) { tm.atlas.Do("DELETE /v1/me", nil).OK() },
		"handed on": func(tm team) { tm.ada.Do("DELETE /v1/me", args{"transfer_to": tm.AddPerson("bob").Handle}).OK() },
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t)
			minted, lasting, grant := tm.atlas.Mint(), tm.issue("atlas"), tm.ada.GrantOwner("atlas")
			end(tm)
			dead(tm.Bearer(minted.AccessToken))
			dead(lasting)
			dead(grant)
			tm.refresh(minted.RefreshToken).Refused(401, "unauthorized")
		})
	}
}

func TestAnUnclaimedBotsTokensExpireWithIt(t *testing.T) {
	tm := newTeam(t)
	stray := tm.NewBot("stray")
	stray.Register("nobody@example.com").OK()
	tm.Clock.Advance(7*clock.Day - time.Minute)
	minted := stray.Mint()
	works(tm.Bearer(minted.AccessToken))
	tm.Clock.Advance(time.Minute)
	dead(tm.Bearer(minted.AccessToken))
	tm.refresh(minted.RefreshToken).Refused(401, "unauthorized")

	tm.ada.AddBot("stray")
	dead(tm.Bearer(minted.AccessToken))
	tm.refresh(minted.RefreshToken).Refused(401, "unauthorized")
}

func TestAnOwnerListsAndRevokesTokens(t *testing.T) {
	tm := newTeam(t)
	holders := map[lifecycle.TokenKind]*servertest.Client{"lasting": tm.issue("atlas"), "minted": tm.atlas.MCP(), "oauth": tm.ada.GrantOwner("atlas")}
	labels := map[lifecycle.TokenKind]string{"lasting": "laptop bot", "minted": " bot", "oauth": "An app bot owner"}
	bob := tm.AddPerson("bob")
	bob.Get("/v1/bots/atlas/tokens").Refused(404, "not_found")
	bob.Do("POST /v1/bots/atlas/tokens", nil).Refused(404, "not_found")

	listed := tm.tokens("atlas")
	for _, token := range listed {
		if token.Label+" "+token.Scope != labels[token.Kind] {
			t.Errorf("listed %+v", token)
		}
		tm.ada.Do("DELETE /v1/bots/sunny/tokens/"+token.ID, nil).Refused(404, "not_found")
		works(holders[token.Kind])
		tm.ada.Do("DELETE /v1/bots/atlas/tokens/"+token.ID, nil).OK()
		dead(holders[token.Kind])
	}
	if left := tm.tokens("atlas"); len(listed) != 3 || len(left) != 0 {
		t.Errorf("%d were listed, and %d are left", len(listed), len(left))
	}
}

func TestBotParleysNodeSnippetMints(t *testing.T) {
	node := need.Program(t, "node")
	source, err := os.ReadFile(need.Shared(t, "sources/botparley.txt"))
	if err != nil {
		t.Fatal(err)
	}
	_, snippet, _ := strings.Cut(string(source), "Snippet:\n")
	snippet, _, _ = strings.Cut(snippet, "\n  - ")

	tm := newTeam(t)
	const theirs = "https://api.botparley.com"
	if strings.Count(snippet, "://") != 1 || !strings.Contains(snippet, theirs) {
		t.Fatalf("the snippet names other addresses than the one that is replaced:\n%s", snippet)
	}
	der, _ := x509.MarshalPKCS8PrivateKey(tm.atlas.Key)
	keyFile := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), node, "--input-type=module")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Replace(snippet, theirs, tm.URL, 1)), t.Output()
	cmd.Env = append(os.Environ(), "BOT=atlas", "KEY_FILE="+keyFile)
	out, err := cmd.Output()
	var minted lifecycle.Tokens
	if err != nil || json.Unmarshal(out, &minted) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	works(tm.Bearer(minted.AccessToken))
}
