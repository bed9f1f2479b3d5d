package api_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

const pythonReader = `
import base64, email, email.policy, json, sys
m = email.message_from_bytes(sys.stdin.buffer.read(), policy=email.policy.default)
people = lambda h: [[a.display_name, a.addr_spec] for a in m[h].addresses] if m[h] else None
body = lambda kind: m.get_body((kind,)).get_content().replace("\r\n", "\n") if m.get_body((kind,)) else ""
print(json.dumps({
    "From": people("from"), "To": people("to"), "Cc": people("cc"), "Subject": m["subject"],
    "InReplyTo": m["in-reply-to"], "References": " ".join(m.get("references", "").split()), "Auto": m["auto-submitted"],
    "Text": body("plain"), "HTML": body("html"),
    "Files": [[a.get_filename(), a.get_content_type(), base64.b64encode(a.get_payload(decode=True)).decode()] for a in m.iter_attachments()] or None,
    "Defects": [repr(d) for p in m.walk() for d in [*p.defects, *(d for v in p.values() for d in v.defects)]] or None,
}))`

// reading is a mail as Python's email package sees it.
type reading struct {
	From, To, Cc                         [][2]string
	Subject, InReplyTo, References, Auto string
	Text, HTML                           string
	Files                                [][3]string
	Defects                              []string
}

// wantRead waits for a mail to reach the relay, and compares Python's reading of it.
func (s sender) wantRead(t *testing.T, answer *servertest.Response, want reading) {
	t.Helper()
	wantDelivery(t, s.Attempted(queued(answer).ID, 1), "sent", "")
	all := s.relay.Mails()
	python := exec.Command(need.Program(t, "/usr/bin/python3", "python3"), "-c", pythonReader)
	python.Stdin = strings.NewReader(all[len(all)-1].Raw)
	out, err := python.CombinedOutput()
	var got reading
	if err != nil || json.Unmarshal(out, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %.2000s\nwant %.200q\nin:\n%.2000s", err, out, want, all[len(all)-1].Raw)
	}
}

func TestMailArrivesIntact(t *testing.T) {
	s := startSender(t, account.SendAny)
	s.Do("PATCH /v1/inboxes/"+s.Address, servertest.JSON{"display_name": `Zoë "Bot", Jr.`}).OK()
	noise := make([]byte, 100_003)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	encode := base64.StdEncoding.EncodeToString
	want := reading{
		From:    [][2]string{{`Zoë "Bot", Jr.`, s.Address}},
		To:      [][2]string{{"山田 太郎", "taro@example.org"}, {"", "o'brien+x@xn--bcher-kva.example"}},
		Cc:      [][2]string{{"Lovelace, Ada", "ada@example.org"}},
		Subject: strings.Repeat("Grüße aus 東京 🎉 ", 8) + "!", Auto: "auto-generated",
		Text: "Héllo  \n.\nFrom here\n" + strings.Repeat("長", 900) + " a=b ", HTML: "<p>Héllo</p>\n",
		Files: [][3]string{
			{strings.Repeat("Отчёт ", 20) + `"№1".pdf`, "application/pdf", encode(noise)},
			{"latin 1.csv", "text/csv", encode([]byte("caf\xe9\n\r\n"))},
			{"empty", "application/octet-stream", ""},
			{"old.eml", "application/octet-stream", encode([]byte("Subject: x\n\nx"))},
		},
	}
	req := mail.SendRequest{
		To: []string{"山田 太郎 <taro@example.org>", "o'brien+x@bücher.example"}, Cc: []string{`"Lovelace, Ada" <ada@example.org>`},
		Subject: want.Subject, Text: want.Text, HTML: want.HTML,
	}
	for i, given := range []string{"", "text/csv; charset=iso-8859-1", "", "message/rfc822"} {
		req.Attachments = append(req.Attachments, mail.File{Filename: want.Files[i][0], ContentType: given, Content: &want.Files[i][2]})
	}
	s.wantRead(t, s.post(req), want)
}

func TestAwkwardSubjectsStayText(t *testing.T) {
	s := startSender(t, account.SendReply)
	for _, subject := range []string{"=?utf-8?q?x=0D=0ABcc:_eve@example.org?=", strings.Repeat("x", 900), strings.Repeat("two  spaces ", 30) + "end"} {
		text := strings.Repeat("y", 75)
		s.wantRead(t, s.Do("POST /v1/inboxes/"+s.Address+"/email-human", mail.HumanRequest{Subject: subject, Text: text}), reading{
			From: [][2]string{{"atlas", s.Address}}, To: [][2]string{{"", s.owner.Email}}, Subject: subject, Auto: "auto-generated", Text: text,
		})
	}
}

func TestReplyThreadsForItsReader(t *testing.T) {
	s := startSender(t, account.SendReply)
	tagged := strings.Replace(s.Address, "@", "+job7@", 1)
	s.Server.Deliver(servertest.Letter("Ada <ada@example.org>", "=?utf-8?q?RE:_Gr=C3=BC=C3=9Fe=0D=0Aall?=", "Well?",
		"Message-ID: <3@example.org>", "References: <1@example.org> <bäd@example.org>\r\n <2@example.org>"), tagged)
	s.wantRead(t, replyIn(s.Client, s.Newest().ThreadID), reading{
		From: [][2]string{{"atlas", tagged}}, To: [][2]string{{"", "ada@example.org"}}, Subject: "RE: Grüße  all", Text: "Yes.",
		InReplyTo: "<3@example.org>", References: "<1@example.org> <2@example.org> <3@example.org>", Auto: "auto-replied",
	})
}
