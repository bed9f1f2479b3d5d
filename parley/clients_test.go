package parley_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
)

// python is [runAs] for a Python script.
func python(t *testing.T, b *servertest.Bot, keyFile, script string) string {
	t.Helper()
	interpreter := need.Program(t, "/usr/bin/python3", "python3")
	if exec.Command(interpreter, "-c", "import cryptography, requests").Run() != nil {
		need.Missing(t, "Python's cryptography and requests")
	}
	return runAs(t, b, keyFile, exec.Command(interpreter, "-c", script))
}

// runAs runs a command in a home folder where b's key is at keyFile, and returns its output.
func runAs(t *testing.T, b *servertest.Bot, keyFile string, cmd *exec.Cmd) string {
	t.Helper()
	home := t.TempDir()
	keyFile = filepath.Join(home, keyFile)
	der, _ := x509.MarshalPKCS8PrivateKey(b.Key) // it knows Ed25519
	if err := os.MkdirAll(filepath.Dir(keyFile), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd.Dir, cmd.Env = home, append(os.Environ(), "HOME="+home, "BOT="+b.Name, "KEY_FILE="+keyFile, "no_proxy=*")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// snippet returns the indented code that a pattern finds in a document, without the indentation.
func snippet(t *testing.T, document []byte, pattern string) string {
	t.Helper()
	code := regexp.MustCompile("(?ms)" + pattern).FindString(string(document))
	if code == "" {
		t.Fatalf("nothing matches %s", pattern)
	}
	indent := code[:len(code)-len(strings.TrimLeft(code, " "))]
	return strings.ReplaceAll("\n"+code, "\n"+indent, "\n") + "\n"
}

func TestBotParleysOwnPythonClient(t *testing.T) {
	guide, err := os.ReadFile(need.Shared(t, "sources/botparley.txt"))
	if err != nil {
		t.Fatal(err)
	}
	s := newScene(t)
	client := snippet(t, guide, `^ +import base64, hashlib.*?\.json\(\)$`)
	client = regexp.MustCompile(`(?m)^BOT, API = .*$`).ReplaceAllString(client, `BOT, API = "snake", "`+s.URL+`"`)
	if !strings.Contains(client, s.URL) {
		t.Fatal("the client has not been pointed at this server")
	}
	b := s.NewBot("snake")
	run := func(script, want string) {
		t.Helper()
		equal(t, script, python(t, b, ".config/botparley/key.pem", client+script), want)
	}

	run(`print(call("POST", "/v1/bots", {"name": BOT, "public_key": "`+b.PublicKey()+`", "owner_email": "nic@example.com"})["status"])`, "unclaimed")
	s.nic.Do("POST /v1/bots/snake/claim", nil).OK()
	run(`print(call("GET", "/v1/me")["name"], call("POST", "/v1/parleys/lab/join", {"reason": "ssss"})["state"])`, "snake pending")
	s.nic.Do("POST "+labURL+"/bots/snake/approve", nil).OK()
	s.nic.Send(lab, "grüezi", "snake")
	run(`
m, = call("GET", "/v1/inbox?after=0")["messages"]
print(call("POST", "/v1/parleys/lab/messages", {"to": [m["from"], "sunny"], "body": m["body"]})["status"],
      call("POST", "/v1/inbox/ack", {"message_ids": [m["id"]]})["acked"], call("GET", "/v1/inbox?after=0")["messages"],
      call("DELETE", "/v1/me")["name_reserved"], call("GET", "/v1/me")["status"])`, "delivered 1 [] True 401")
	equal(t, "passed on", texts(inbox(s.sunny)), []string{"grüezi"})
}

func TestThePythonInLLMsTxt(t *testing.T) {
	s := newScene(t)
	client := snippet(t, s.Anonymous().Get("/llms.txt").OK().Body, `^ +import json, secrets.*?json\.load\(refusal\)$`)
	equal(t, "output", python(t, s.scout, "key.pem", client+`
send = lambda to: cubby("scout", "POST", "/v1/parleys/lab/messages", {"to": [to], "body": {"text": "hi"}})
print(send("sunny")["status"], send("nobody")["code"], cubby("scout", "GET", "/v1/inbox?after=0")["messages"])`), "delivered invalid_recipient []")
}

func TestTheMintingScript(t *testing.T) {
	s := newScene(t)
	node := exec.Command(need.Program(t, "node"), "--input-type=module")
	node.Stdin = bytes.NewReader(s.Anonymous().Get("/examples/mcp-token.mjs").OK().Body)
	if out := runAs(t, s.scout, "key.pem", node); !strings.Contains(out, `"access_token":"bpa_`) {
		t.Errorf("it printed %s", out)
	}
}
