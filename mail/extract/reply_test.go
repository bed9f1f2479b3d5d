package extract

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	"example.com/cubby/mail/parse"
)

func textMail(subject, mediaType, body string) *parse.Message {
	return parse.Mail([]byte("Subject: " + subject + "\r\nContent-Type: " + mediaType + "; charset=utf-8\r\n\r\n" + body))
}

// Each of these is followed by history, with quote marks or without.
var historyIntros = []string{
	"On Mon, 3 Mar 2025 at 09:15, Ada Byron <ada@example.org> wrote:",
	"On Mon, 3 Mar 2025 at 09:15, Ada Byron <\nada@example.org> wrote:",
	"On Mon, 3 Mar 2025 at 09:15, Ada Byron <ada@example.org>\nwrote:",
	"On Mon, 3 Mar 2025 at 09:15, Ada Byron <ada@example.org\n> wrote:",
	"On 3/3/25 9:15\u202fAM, Ada Byron wrote:",
	"On Mon, 3 Mar at 09:15, Ada Byron\n<reply+2025@example.org> wrote:",
	"On Mon, 3 Mar 2025 at 09:15, Ada Byron <\n2019-c4f@example.org>\nwrote:",
	"On March 3, 2025, Ada Byron wrote:",
	"Ada Byron <ada@example.org> writes:",
	"---- On Mon, 03 Mar 2025 09:15:00 +0100 Ada <ada@example.org> wrote ---",
	"Am 03.03.2025 um 09:15 schrieb Ada Byron:",
	"Ada Byron <ada@example.org> schrieb am Mo., 3. März 2025, 09:15:",
	"Le lun. 3 mars 2025 à 09:15, Ada <ada@example.org> a\nécrit\u00a0:",
	"El lun, 3 mar 2025 a las 9:15, Ada (<ada@example.org>) escribió:",
	"Op 3-3-2025 om 9:15 schreef Ada Byron:",
	"ma 3. maalisk. 2025 klo 9.15 Ada (ada@example.org) kirjoitti:",
	"3 Mar 2025 Pzt, 09:15 tarihinde Ada <ada@example.org> şunu yazdı:",
	"Понедельник, 3 марта 2025, 9:15 +03:00 от Ада <ada@example.org>:",
	"03.03.2025, 09:15, \"Ада\" <ada@example.org>:",
	"Vào Th 2, 3 thg 3, 2025 vào lúc 09:15 Ada <ada@example.org> đã viết:",
	"2025年3月3日(月) 9:15 Ada <ada@example.org>:",
	"在 2025年3月3日，上午9:15，Ada <ada@example.org> 写道：",
	"2025. 3. 3. 오전 9:15, Ada <ada@example.org> 작성:",
	"\u202bفي الاثنين، ٣ مارس ٢٠٢٥ في ٩:١٥ ص، كتب Ada <\u202aada@example.org\u202c\u200f>:\u202c",
	"3 Māe 2025, 09:15, i tuhi a Ada <ada@example.org>:", // Māori is not in the tables
	">>> Ada Byron <ada@example.org> 03/03/25 9:15 AM >>>",
	"2025/3/3 Ada Byron <ada@example.org>",
	"Ada Byron <ada@example.org>\n03/03/2025 09:15 AM\n\nTo\nBot\n\nSubject\nLunch",
	"##- Skriv svaret ovanför den här raden -##",
	"-- Répondre au-dessus de cette ligne --",
	"Daripada: Ada <ada@example.org>\nDihantar: 3 Mac 2025 09:15\nKepada: Bot\nSubjek: Lunch",
	"Ada Byron <ada@example.org>\nwrote:",
	"Ada Byron <ada@example.org> schrieb am Mo.,\n3. März 2025, 09:15:",
	"Ada Byron <\nada@example.org> schrieb am Mo., 3. März 2025, 09:15:",
	"Le 3 mars 2025 à 09:15, Ada <ada@example.org> a écrit\u00a0:  " + strings.Repeat("On déjeune ? ", 60),
	"-------- Original message --------From: Ada Date: 3/3/25 To: Bot Subject: Lunch Hello,",
	"Mai: Ada <ada@example.org>\nTukuna: 3 Māe 2025 09:15\nKi: Bot\nSubject: Lunch",
	"-----Original Message-----",
	"------------------ 原始邮件 ------------------",
	"##- Please type your reply above this line -##",
	"________________________________\nFrom: Ada Byron\nSent: Monday, March 3, 2025 9:15 AM\nTo: Bot\nSubject: Lunch",
	"*From:* Ada [mailto:\nada@example.org]\n*Sent:* Monday\n*To:* Bot",
	"差出人: Ada <ada@example.org>\n送信日時: 2025年3月3日 9:15\n宛先: Bot\n件名: Lunch",
	"Oddi wrth: Ada <ada@example.org>\nAnfonwyd: 3 Mawrth 2025 09:15\nAt: Bot\nPwnc: Lunch",
}

func TestReplyEndsAtHistory(t *testing.T) {
	const own = "Noon suits me.\nSee you on 2025-03-04!"
	for _, intro := range historyIntros {
		for _, history := range []string{"\n\nShall we meet?\n", "\n> Shall we meet?\n>\n"} {
			for _, gap := range []string{"\n", "\n\n"} {
				body := own + gap + intro + history
				if got := Reply(textMail("Re: Lunch", "text/plain", body)); got != own {
					t.Errorf("Reply(%q) = %q", body, got)
				}
			}
		}
	}
}

func TestReplyAroundQuotes(t *testing.T) {
	const intro = "On 3 Mar 2025, at 09:15, Ada wrote:\n"
	for _, c := range []struct{ name, body, want string }{
		{"below", intro + "> Lunch?\n\nYes.\n", "Yes."},
		{"between", "Hi,\n\n" + intro + "> Lunch?\n\nYes.\n\n> Where?\nAt mine.\n> OK?\n", "Hi,\n\nYes.\n\nAt mine."},
		{"signature after", "Yes.\n\n" + intro + "> Lunch?\n\n-- \nBo\n", "Yes.\n\n-- \nBo"},
		{"quoted intro", "Yes.\n\n> " + intro + "> Lunch?\n", "Yes."},
		{"same line", "Yes, gladly. " + intro + "> Lunch?\n", "Yes, gladly."},
		{"own line with a date", "Paid 2025-03-01 at 10:00.\n" + intro + "> Paid?\n", "Paid 2025-03-01 at 10:00."},
		{"no date", "Yes.\n\nAda wrote:\n> Lunch?\n", "Yes."},
		{"wrapped link", "Yes.\n\n" + intro + "> See (https://example.org/a\n?b=c)\n> Ada\n", "Yes."},
		{"no colon", "Yes.\n\nQuoting Ada (2025-03-03 09:15:00)\n> Lunch?\n", "Yes."},
		{"short date", "Yes.\n\n* Ada <ada@example.org> [250303 09:15]:\n> Lunch?\n", "Yes."},
		{"news", "Yes.\n\nAda <ada@example.org> wrote in message\nnews:1@example.org...\n> Lunch?\n", "Yes."},
		{"words before the quote", "Hi,\n\n" + intro + "[...]\n> Lunch?\n\nYes.", "Hi,\n\n[...]\n\nYes."},
		{"older quote", "Yes.\n\n" + intro + "Lunch?\n\n" + intro + "> Hi.\n", "Yes."},
		{"older quote with its intro inside", "Yes.\n\n" + intro + "Lunch?\n\n> " + intro + "> Hi.\n", "Yes."},
		{"link for a link", intro + "> Is it https://example.org/a\nhttps://example.org/b\n> Ada\n", "https://example.org/b"},
		{"own line with a verb", "Cy <cy@example.org> wrote to me\n" + intro + "> Lunch?\n", "Cy <cy@example.org> wrote to me"},
		{"own words before a separator", "Yes.--- Original message ---From: Ada Lunch?", "Yes."},
		{"forward within history", "Yes.\n\n" + intro + "> ---- Forwarded message ----\n> Menu\n", "Yes."},
	} {
		if got := Reply(textMail("Re: Lunch", "text/plain", c.body)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestReplyKeepsWhatIsNotHistory(t *testing.T) {
	const header = "From: Ada <ada@example.org>\nSent: 3 March 2025 09:15\nTo: Bo\nSubject: Menu\n\nSoup."
	for _, c := range []struct{ subject, body string }{
		{"Menu", "---------- Forwarded message ---------\n" + header},
		{"Menu", header},
		{"Re: Menu", "See below.\n\nBegin forwarded message:\n\n> From: Ada <ada@example.org>\n> Soup."},
		{"FW: Menu", "See below.\n\n-----Original Message-----\n" + header},
		{"[EXT] WG: Menu", "Siehe unten.\n\n" + header},
		{"[EXT][team]Fwd: Menu", "See below.\n\n" + header},
		{"EXTERNAL: FW: Menu", "See below.\n\n" + header},
		{"[Fwd: Menu]", "See below.\n\n" + header},
		{"Menu (fwd)", "See below.\n\n" + header},
		{"VS: Meny", "Se under.\n\nFra: Ada\nSendt: mandag\nTil: Bo\nEmne: Meny\n\nSuppe."},
		{"Re: Trip", "Booked.\n\nFrom: Oslo\nTo: Rome\nDate: 3 March 2025 09:15\n\nSeat 4A."},
		{"Re: Class", "Booked.\n\nDate: 3 March 2025 09:15\nSubject: Algebra\n\nRoom 12."},
		{"Re: Plan", "Agreed.\n\nMeeting 2025-03-03 09:15 with ada@example.org:\n- hiring"},
		{"Re: Plan", "Agreed.\nOn 3 March 2025 at 10:00 we meet.\nBring what Ada wrote:\nthe list."},
		{"Re: Ticket\r\nAuto-Submitted: auto-generated", "External mail.\n\n##- Reply above this line -##\n\nIt is fixed."},
		{"Re: Menu", "> Only a quote."},
		{"Your code", "Your code is:\n\n> 481516"},
		{"Setup", "Type\n\n> make install\n\nand wait."},
		{"Contact form", "A new message.\n\nFrom: ada@example.org\nSubject: Prices\n\nHow much?"},
		{"Re: Trip", "Booked.\n\nFrom: Oslo\nTo: Rome\nDate: 3 March 2025\n\nSeat 4A."},
		{"Re: Essay", "I like it.\n\nIn 1843 Lovelace wrote:\nthe engine weaves patterns."},
		{"Re: Plan", "Agreed.\nOn Monday I wrote to the bank.\nOn balance, fine."},
		{"Re: Logs", "It failed.\n\n2025-03-03 09:15 the log said:\ndisk full"},
	} {
		if got := Reply(textMail(c.subject, "text/plain", c.body)); got != c.body {
			t.Errorf("%s: Reply(%q) = %q", c.subject, c.body, got)
		}
	}
}

func TestAReplyIsKnownByItsSubjectBehindTagsAndInOtherScripts(t *testing.T) {
	for _, subject := range []string{"Re: Lunch", "[team] Re: Lunch", "EXTERNAL: RE: Lunch", "回复：Lunch", "ΑΠ: Lunch"} {
		if got := Reply(textMail(subject, "text/plain", "> Lunch?\n\nYes.\n")); got != "Yes." {
			t.Errorf("%s: got %q", subject, got)
		}
	}
}

func TestReplyInHTML(t *testing.T) {
	const ada = `<a href="mailto:ada@example.org">Ada</a>`
	for name, history := range map[string]string{
		"Gmail":            `<div class="gmail_quote"><div>On Mon, 3 Mar 2025 at 09:15, ` + ada + ` wrote:<br></div><blockquote>Lunch?</blockquote></div>`,
		"Apple":            `<div><br><blockquote type="cite"><div>On 3 Mar 2025, at 09:15, Ada wrote:</div><br><div>Lunch?</div></blockquote></div>`,
		"Outlook":          `<hr><div id="divRplyFwdMsg"><b>From:</b> ` + ada + `<br><b>Sent:</b> Monday<br><b>To:</b> Bo</div><div>Lunch?</div>`,
		"Word":             `<div style="border-top:solid"><p><b>Von:</b> Ada</p><p><b>Gesendet:</b> Montag</p><p><b>Betreff:</b> Essen</p></div><p>Lunch?</p>`,
		"unknown language": `<div class="yahoo_quoted"><div>Dydd Llun, ysgrifennodd ` + ada + `</div><div>Lunch?</div></div>`,
		"bare quote":       `<blockquote><p>Lunch?</p><p><a href="https://example.org/menu">Menu</a></p></blockquote>`,
	} {
		if got := Reply(textMail("Re: Lunch", "text/html", "<div>Yes.</div>"+history)); got != "Yes." {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestReplyKeepsWordsTypedInsideQuoteMarkup(t *testing.T) {
	const body = `<p>Hi,</p><div class="moz-cite-prefix">noon suits me.</div>` +
		`<div class="moz-cite-prefix">On 3/3/25 09:15, Ada wrote:</div><blockquote>Lunch?</blockquote>`
	if got := Reply(textMail("Re: Lunch", "text/html", body)); got != "Hi,\n\nnoon suits me." {
		t.Errorf("got %q", got)
	}
}

func TestReplyInSamples(t *testing.T) {
	dir := need.Shared(t, "mail-samples/replies")
	load := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var samples map[string]struct {
		Contains string `json:"reply_contains"`
		Lacks    string `json:"reply_lacks"`
	}
	if err := json.Unmarshal(load("expected.json"), &samples); err != nil {
		t.Fatal(err)
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for name, want := range samples {
		got := squeeze(Reply(parse.Mail(load(name))))
		if !strings.Contains(got, squeeze(want.Contains)) || want.Lacks != "" && strings.Contains(got, squeeze(want.Lacks)) {
			t.Errorf("%s: got %q, want %+v", name, got, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	for _, intro := range historyIntros {
		f.Add("Yes.\n"+intro+"\n> Lunch?\n", false)
	}
	f.Add(`<p>Yes.<div class="gmail_quote">Ada:<blockquote>Lunch?`, true)
	f.Fuzz(func(t *testing.T, body string, html bool) {
		m := textMail("Re: Lunch", "text/plain", body)
		if html {
			m = textMail("Lunch", "text/html", body)
		}
		if Reply(m) == "" && strings.TrimSpace(m.Text) != "" {
			t.Errorf("nothing is left of %q", m.Text)
		}
	})
}

// benchmarkBodies runs f on plain mails that repeat each unit, at three sizes.
func benchmarkBodies(b *testing.B, units map[string]string, f func(*parse.Message)) {
	for name, unit := range units {
		for _, size := range []int{40e3, 400e3, 4e6} {
			b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
				m := textMail("Re: Lunch", "text/plain", "Hello"+strings.Repeat(unit, size/len(unit))+"Bye")
				b.SetBytes(int64(size))
				for b.Loop() {
					f(m)
				}
			})
		}
	}
}

func BenchmarkReply(b *testing.B) {
	benchmarkBodies(b, map[string]string{
		"prose":    "We could meet at the usual place and go through the plan together.\n",
		"inline":   "> Lunch?\n\nYes.\n\n",
		"blank":    "\n",
		"labels":   "a: b\n",
		"dates":    "On 3/3/25 9:15\n",
		"intros":   "\nOn 3/3/25 9:15, Ada wrote:\nHi\n> Lunch?\n",
		"capitals": strings.Repeat("On A ", 100) + ":\n",
	}, func(m *parse.Message) { Reply(m) })
}
