package cli_test

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/cubby/client"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
)

// invite returns an invite to the parley launch, and its owner.
func (d *desk) invite() (string, *servertest.Person) {
	ada := d.AddPerson("ada")
	ada.AddParley("launch")
	return ada.Do("POST /v1/invites", servertest.JSON{"parleys": []string{"launch"}}).As[lifecycle.Invite]().URL, ada
}

func TestSetupIsTheWholeOfOnboarding(t *testing.T) {
	d := newDesk(t)
	invite, ada := d.invite()
	t.Setenv("CUBBY_URL", servertest.Start(t).URL)
	d.cubby("setup Sunny_Bot --invite "+invite).exits(1, "Suggestion: sunny-bot")
	made := d.cubby("setup sunny --invite "+invite).prints("sunny-", "@ada", `"mcpServers"`, `"`+d.URL+`"`).exits(0, "another server")
	t.Setenv("CUBBY_URL", d.URL)
	made.check(!strings.Contains(made.stdout, d.cubby("key").line()), "no key")
	d.cubby("setup again --invite "+invite).exits(1, "already has", "the bot sunny")
	d.cubby("setup again --profile two --invite "+invite).exits(1, "invite is not valid")

	d.cubby("bot send launch --to @ada hello there").prints("delivered msg_")
	d.cubby("bot inbox --wait 1s").exits(3, "no message came")
	id := ada.Send("launch", "two\n\x1b[2Jlines", "sunny").ID
	d.cubby("bot inbox --wait 10m").prints(id, "from @ada (human)", "\n    two\n    [2Jlines\n")
	d.cubby("bot ack --json msg_unknown " + id).printsOnly(`{"acked":1}`)
	d.cubby("demo").printsACode()
	d.cubby("bot inbox --ack").prints("New mail from")
	d.cubby("bot inbox").exits(0, "No messages.")
}

func TestBotRegistersJoinsAndTalks(t *testing.T) {
	d := newDesk(t)
	_, ada := d.invite()
	d.cubby("bot status").exits(1, "has no bot", "cubby bot register")
	var bot client.Bot
	d.cubby("bot register atlas --json --owner ada@example.com").prints().into(&bot)
	d.cubby("bot register atlas --profile two --owner-email ada@example.com").exits(1, "Suggestion: atlas-2")
	d.cubby("bot join launch").exits(1, "not_claimed")
	ada.Do("POST /v1/bots/atlas/claim", servertest.JSON{"fingerprint": bot.Fingerprint}).OK()
	d.cubby("bot join launch --reason help").prints("pending")
	ada.Do("POST /v1/parleys/launch/bots/atlas/approve", nil).OK()
	d.cubby("bot status").prints("launch (active", bot.Fingerprint)
	d.cubby("bot members launch").prints("@ada", "(you)")

	var receipt client.Receipt
	d.typing(`{"n": 12345678901234567890}`).cubby("bot send launch --json --to @ada --body -").prints().into(&receipt)
	d.cubby("bot send launch --to @ada --body {").exits(2, "not JSON")
	d.cubby("bot send launch --to nobody hello").exits(1, "not a member", "At fault: nobody")
	ada.SetReplyMode("launch", "atlas", "approve")
	d.typing("from a pipe\n").cubby("bot send launch --to @ada").prints("held msg_")
	d.cubby("bot history launch").prints(receipt.ConvKey)
	d.cubby("bot history launch "+receipt.ConvKey).prints("12345678901234567890", ", held\n    from a pipe\n")
	d.cubby("bot token").prints("bpa_")

	d.signup("")
	ada.Do("POST /v1/claim", servertest.JSON{"token": filepath.Base(d.cubby("claim").line())}).OK()
	d.cubby("bot link").prints("org_")
	d.cubby("bot leave launch").prints()
	d.cubby("bot members launch").exits(1, "not_a_member")

	var elsewhere client.Bot
	r := d.cubby("bot register atlas --json --owner ada@example.com --url " + servertest.Start(t).URL).prints()
	r.into(&elsewhere)
	r.check(elsewhere.Fingerprint != bot.Fingerprint, "a key for each server")
}

// listen runs "bot listen" until the bot's feed is down to so many messages.
func (d desk) listen(remaining int, flags string, more ...string) transcript {
	watcher := d
	ctx, stop := context.WithCancel(d.ctx)
	defer stop()
	d.ctx = ctx
	ended := make(chan transcript)
	go func() { ended <- d.cubby("bot listen "+flags, more...) }()
	d.Until("the messages are acknowledged", func() bool {
		var page client.FeedPage
		watcher.cubby("bot inbox --json").into(&page)
		return len(page.Messages) == remaining
	})
	stop()
	return <-ended
}

func TestListenRunsACommandAndMovesOnAfterFiveFailures(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the command is for a POSIX shell")
	}
	d := newDesk(t)
	invite, ada := d.invite()
	d.cubby("setup sunny --invite " + invite).prints()
	t.Chdir(t.TempDir())
	poison := ada.Send("launch", "poison", "sunny").ID
	ada.Send("launch", "$(touch injected); `touch injected`", "sunny")

	d.listen(1, "--retry-delay 1ms --exec", `if grep -q poison; then echo bad >> log; exit 1; fi; echo "$CUBBY_FROM $CUBBY_PARLEY" >> log`).
		exits(0, "failed 5 times for "+poison)
	d.wantFile("log", strings.Repeat("bad\n", 5)+"@ada launch\n")
	if _, err := os.Stat("injected"); err == nil {
		t.Error("the shell ran the message")
	}
	d.listen(0, "--ack --json").prints(`"id":"`+poison, `"text":"poison"`)

	ada.Do("PATCH /v1/bots/sunny", servertest.JSON{"disabled": true}).OK()
	d.cubby("bot listen").exits(1, "disabled")
}
