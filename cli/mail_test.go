package cli_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/internal/servertest"
)

func TestWaitPrintsACodeOrLinkOnce(t *testing.T) {
	d := newDesk(t)
	address := d.signup("")
	const link = "https://example.org/verify?token=abcdef123456&next=1"
	d.mailCode(address, "082 913")
	d.Deliver(servertest.Letter("site@example.net", "Confirm", "Confirm your email address: "+link), address)
	d.Deliver(servertest.Letter("news@example.com", "Welcome", "Glad to have you."), address)

	d.cubby("wait --code --from example.net --timeout 0").exits(3, "another sender", "no code or link")
	d.cubby("wait --code").printsOnly("082913")
	again := d.cubby("wait --code --timeout 0s").exits(3, "earlier wait or read", "--again")
	again.check(again.stdout == "", "no output")
	d.cubby("wait --code --again --json").prints(`"code":"082913"`, `"status":"ok"`)
	d.cubby("wait --code --link").printsOnly(link)
	d.cubby("wait --since 1h").prints("Welcome", "Glad to have you.")

	var result client.WaitResult
	timedOut := d.cubby("wait --json --timeout 0").exits(3)
	timedOut.into(&result)
	timedOut.check(result.Status == "timeout" && len(result.NearMisses) == 3, "three near misses")
}

func TestWaitExplainsRefusalsAndExpiry(t *testing.T) {
	d := newDesk(t)
	address := d.signup("")
	d.cubby("status").prints("sandbox", "Expires:", "Purge date:", "cubby claim")
	d.Clock.Advance(8 * 24 * time.Hour)
	smtp := d.DialSMTP()
	smtp.Envelope("shop@example.org")
	smtp.Say("RCPT TO:<"+address+">", 550)
	d.cubby("wait --timeout 1d").exits(3, "the account is expired", `refused mail from "shop@example.org"`, "cubby claim")

	d.AddPerson("ada").Do("POST /v1/claim", servertest.JSON{"token": path.Base(d.cubby("claim").line())}).OK()
	d.cubby("status --json").prints(`"status":"claimed"`, address)
	spare := d.cubby("inboxes create spare").line()
	d.cubby("inboxes").prints(address, spare)
	d.cubby("inboxes delete " + spare).prints()
	var refusal client.Error
	gone := d.cubby("messages --json --inbox " + spare).exits(1)
	gone.into(&refusal)
	gone.check(refusal.Code == "not_found" && refusal.Fix != "", "the server's refusal")
}

func TestJSONIsWhatTheAPIGives(t *testing.T) {
	d := newDesk(t)
	address := d.signup("")
	d.Deliver("To: "+address+"\r\nDate: Tue, 1 Dec 2026 10:00:00 +0000\r\n\r\n<a&b>\r\n", address)
	api, id := d.Bearer(d.cubby("key").line()), d.newestMail()
	api.Get("/v1/messages/" + id).OK()
	for command, path := range map[string]string{
		"status": "/v1/account", "inboxes": "/v1/inboxes", "messages": "/v1/messages", "read " + id: "/v1/messages/" + id,
		"wait --again": "/v1/wait", "wait --timeout 0 --subject x": "/v1/wait?timeout=0&subject=x",
		"read eml_0": "/v1/messages/eml_0", "health": "/healthz", "bot inbox": "/v1/inbox",
	} {
		var got, want map[string]json.RawMessage
		r := d.cubby(command + " --json")
		r.into(&got)
		r.check(json.Unmarshal(api.Get(path).Body, &want) == nil, "a JSON object from "+path)
		for name, value := range want {
			r.check(bytes.Equal(got[name], value), name+" to be "+string(value))
		}
	}
	d.Clock.Advance(time.Hour)
	d.cubby("wait --again --timeout 0").exits(3, id, "--since 1h")
}

func TestMessagesPagesPastTheServersLimit(t *testing.T) {
	d := newDesk(t)
	address := d.signup("")
	d.cubby("messages").exits(0, "No mail.")
	for range 103 {
		d.mailCode(address, "482913")
	}
	var list client.MailList
	r := d.cubby("messages --json --unread -q verification -n 102")
	r.into(&list)
	r.check(len(list.Messages) == 102 && list.HasMore, "102 of more")
	r = d.cubby("messages --cursor "+list.NextCursor).prints("unread", "Sign in")
	r.check(strings.Count(r.stdout, "eml_") == 1, "the last one")
}

func TestStrangersCannotSteerTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\x07\u009b\u202e\u2066\x7fb"
	harmless := func(r transcript) {
		t.Helper()
		all := r.stdout + r.stderr
		r.check(!strings.ContainsAny(all, "\x1b\x07\u009b\u202e\u2066\x7f\r") && strings.Contains(all, "[2J"), "the text without its controls")
	}
	d := newDesk(t)
	raw := servertest.Letter("x@example.org", hostile, hostile)
	d.Deliver(raw, d.signup(""))
	id := d.newestMail()
	for _, command := range []string{"wait --code --timeout 0", "wait", "messages", "messages --json", "read " + id, "read --headers --json " + id} {
		harmless(d.cubby(command))
	}
	piped := d.cubby("read --raw " + id)
	piped.check(piped.stdout == raw, "the exact bytes in a pipe")

	rogue := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"code":"x","message":"\u001b[2J\u009b","fix":"\u202e\r"}`, http.StatusBadRequest)
	}))
	defer rogue.Close()
	harmless(d.cubby("health --json --url " + rogue.URL).exits(1))
}

func TestReadSavesAttachmentsInsideTheFolder(t *testing.T) {
	d := newDesk(t)
	raw := "From: x@example.org\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
	for _, name := range []string{"../../up.txt", "up.txt", ".bashrc", "-rf", ".."} {
		raw += "--b\r\nContent-Disposition: attachment; filename=\"" + name + "\"\r\n\r\nfrom " + name + "\r\n"
	}
	d.Deliver(raw+"--b--\r\n", d.signup(""))
	dir := filepath.Join(t.TempDir(), "new")
	d.cubby("read "+d.newestMail(), "--save", dir).prints("Attachment:", "Saved:")
	for saved, name := range map[string]string{"up.txt": "../../up.txt", "up-2.txt": "up.txt", "bashrc": ".bashrc", "rf": "-rf", "attachment": ".."} {
		d.wantFile(filepath.Join(dir, saved), "from "+name)
	}
}

func TestSendAndReplyWithAttachments(t *testing.T) {
	d := newDesk(t, servertest.Throwaway)
	bob := d.signup("--name bob --profile bob")
	d.cubby("send --profile bob --human -s Hi Hello").exits(1, "not_claimed")
	t.Setenv("CUBBY_API_KEY", d.Ready.APIKey)
	d.cubby("send --human -s Hi Hello").exits(2, "0 inboxes")
	me := d.cubby("inboxes create me").line()
	d.Bearer(d.Ready.HumanToken).Do("PATCH /v1/account", servertest.JSON{"send_scope": "any"}).OK()

	file, empty := d.writeFile("Bücher, 2027.bin", "\x00\xff\r\n"), d.writeFile("empty.txt", "")
	send := func() transcript {
		return d.typing("\ufeffGrüße\r\n").cubby("send --idempotency-key one -s Übersicht --inbox "+me, "-a", file, "-a", empty,
			"--to", `"Builder, Bob" <`+bob+`>, carol@example.com,`, "--html", d.writeFile("a.html", "<p>Grüße</p>"))
	}
	send().printsOnly(send().prints("queued", bob+", carol@example.com").line())
	d.cubby("send --human -s Hi --inbox "+me, "--text", "Hello.").prints("tester@cubby.test")
	d.cubby("messages --sent").prints("Übersicht", "Hi")
	d.cubby("send -s Hi Hello --inbox "+me+" --to "+bob, "-a", file+".gone").exits(1, "cannot attach")
	d.cubby("send Hello --inbox "+me+" --to "+bob, "-s", "a\r\nBcc: x@example.com").exits(1, "invalid_request")

	d.Deliver(servertest.Letter("ada@example.org", "Plan", "Well?", "Message-ID: <1@example.org>"), me)
	fromAda := d.newestMail()
	d.cubby("reply "+fromAda+" Yes, do.", "-a", file).prints("for ada@example.org")
	d.Deliver(servertest.Letter("eve@example.org", "Re: Plan", "Tell me.", "In-Reply-To: <1@example.org>"), me)
	d.cubby("reply "+fromAda+" A secret.").exits(1, "nothing was sent", "eve@example.org")

	t.Setenv("CUBBY_API_KEY", "")
	t.Setenv("CUBBY_PROFILE", "bob")
	d.cubby("wait").prints("Übersicht", "\nGrüße\n")
	dir := t.TempDir()
	d.cubby("read --html "+d.newestMail(), "--save", dir).prints("<p>Grüße</p>")
	d.wantFile(filepath.Join(dir, filepath.Base(file)), "\x00\xff\r\n")
	if saved, _ := os.ReadDir(dir); len(saved) != 2 {
		t.Errorf("saved %v", saved)
	}
}

func TestWrongUsageOfAgentCommands(t *testing.T) {
	d := newDesk(t)
	d.signup("")
	for command, message := range map[string]string{
		"wiat":                          `did you mean "wait"`,
		"wait --from=":                  "--from",
		"wait --timeout soon":           "such as 90s",
		"wait --timeout=-1s":            "such as 90s",
		"messages --since yesterday":    "neither an age",
		"messages -n 0":                 "--limit",
		"read":                          "cubby read --help",
		"read eml_1 --raw --html":       "can't be used together",
		"status --profile ../x":         "profile's name",
		"status --url localhost:1":      "must look like",
		"send -s Hi Hello":              "--to ADDRESS, or --human",
		"send --human -s Hi":            "there is no text",
		"send --human -s Hi -a x Hello": "--human takes",
		"setup atlas --invite a/b":      "whole URL",
	} {
		d.cubby(command).exits(2, message)
	}
}

func TestHealthVersionAndHelp(t *testing.T) {
	d := newDesk(t)
	d.cubby("health").prints("ok", "cubby.test")
	d.cubby("--version").printsOnly(d.cubby("version").line())
	d.cubby("help bot listen").prints("--exec", "--profile")
	help := d.cubby("serve --help").prints("--throwaway")
	help.check(!strings.Contains(help.stdout, "--profile"), "no flags for agents")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	d.cubby("health --url "+other.URL).exits(1, "is not Cubby")
	other.Close()
	d.cubby("health --url "+other.URL).exits(1, "cannot reach "+other.URL, "cubby serve")
}
