package parse_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cubby/mail/parse"
)

// withEachLineEnd runs check on raw as it is written, and with CRLF.
func withEachLineEnd(t *testing.T, name, raw string, check func(*testing.T, *parse.Message)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		check(t, parse.Mail([]byte(raw)))
		check(t, parse.Mail([]byte(strings.ReplaceAll(raw, "\n", "\r\n"))))
	})
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// checkWarning wants a warning that holds want, or none if want is empty.
func checkWarning(t *testing.T, m *parse.Message, want string) {
	t.Helper()
	if got := strings.Join(allWarnings(m), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("warnings = %q, want %q", got, want)
	}
}

func multipart(subtype, boundary string, parts ...string) string {
	line := "\n--" + boundary
	return "Content-Type: multipart/" + subtype + `; boundary="` + boundary + "\"\n" + line + "\n" + strings.Join(parts, line+"\n") + line + "--\n"
}

func typed(contentType, content string) string {
	return "Content-Type: " + contentType + "\n\n" + content
}

func encoded(encoding, content string) string {
	return "Content-Transfer-Encoding: " + encoding + "\n\n" + content
}

// allWarnings returns the mail's warnings and those of its attachments.
func allWarnings(m *parse.Message) []string {
	all := slices.Clone(m.Warnings)
	for _, a := range m.Attachments {
		if _, warning := a.Decode(); warning != "" {
			all = append(all, warning)
		}
	}
	return all
}

type textCase struct{ name, raw, text, warning string }

func checkTexts(t *testing.T, cases []textCase) {
	for _, c := range cases {
		withEachLineEnd(t, c.name, c.raw, func(t *testing.T, m *parse.Message) {
			equal(t, "text", m.Text, c.text)
			checkWarning(t, m, c.warning)
		})
	}
}

func TestCharsets(t *testing.T) {
	in := func(charset, content string) string { return typed("text/plain; charset="+charset, content) }
	checkTexts(t, []textCase{
		{"short UTF-8", in("utf-8", "验证码"), "验证码", ""},
		{"Latin-1", in(`"iso-8859-1"`, "caf\xe9 \x80"), "café €", ""},
		{"declared is believed", in("windows-1252", "\xc3\xa9"), "Ã©", ""},
		{"GB2312", in("GB2312", "\xc4\xe3\xba\xc3"), "你好", ""},
		{"ISO-2022-JP", in("iso-2022-jp", "\x1b$BF|K\\\x1b(B"), "日本", ""},
		{"ISO-2022-JP that was recoded", in("iso-2022-jp", "日本"), "日本", ""},
		{"Windows name", in("cp932", "\x93\xfa\x96\x7b"), "日本", ""},
		{"KOI8-R", in("'koi8-r'", "\xc4\xc1"), "да", ""},
		{"UTF-7", in("unicode-1-1-utf-7", "1 +- 1 +ZeVnLA-."), "1 + 1 日本.", ""},
		{"UTF-16", in("utf-16", "\xff\xfeh\x00i\x00"), "hi", ""},
		{"byte order mark", in("utf-8", "\ufeffhi"), "hi", ""},
		{"ASCII that is not", in("us-ascii", "café"), "café", ""},
		{"none", typed("text/plain", "caf\xe9"), "café", ""},
		{"empty", in("", "café"), "café", ""},
		{"given twice", in("iso-8859-2; charset=utf-8", "\xb3"), "ł", ""},
		{"no semicolon", typed("text/plain charset=iso-8859-2", "\xb3"), "ł", ""},
		{"in the HTML", typed("text/html", "<meta charset='koi8-r'>\xc4\xc1"), "да", ""},
		{"unknown", in("klingon", "café"), "café", "klingon"},
		{"retired", in("iso-2022-kr", "hello"), "hello", "iso-2022-kr"},
		{"broken UTF-8", in("utf-8", "a\xffb"), "a\ufffdb", "UTF-8"},
	})
}

func TestTransferEncodings(t *testing.T) {
	const long = "VGhlIGdhcmRlbiBpcyB3YWtpbmcgdXAgYWdhaW4gbm93\n"
	checkTexts(t, []textCase{
		{"any case", "CONTENT-transfer-ENCODING: BaSe64\n\naGk=", "hi", ""},
		{"plain words", encoded("base64", "Your code is 4815."), "Your code is 4815.", "is not"},
		{"cut short", encoded("base64", "aGVsbG8gd29yb"), "hello wor", "incomplete"},
		{"no padding", encoded("base64", "aGk"), "hi", "incomplete"},
		{"padded runs", encoded("base64", "aGk=\nIHlvdQ==\n"), "hi you", ""},
		{"indented", encoded("base64", "  aGkg \n  eW91 \n"), "hi you", ""},
		{"stray character", encoded("base64", long+"IQ!=="), "The garden is waking up again now!", "damaged"},
		{"list footer", encoded("base64", long+"\n-- \nA list"), "The garden is waking up again now", "damaged"},
		{"quoted", encoded("Quoted-Printable;", "caf=c3=A9 so=\nft= \nly"), "café softly", ""},
		{"quoted with slips", encoded("quoted-printable", "a=b ?x=1 é="), "a=b ?x=1 é", ""},
		{"uuencode", encoded("x-uuencode", "begin 644 a\n%:&5L;&\\`\n`\nend\n"), "hello", ""},
		{"unknown", encoded("8bits", "hi"), "hi", "8bits"},
		{"flowed", typed("text/plain; format=flowed", "one \ntwo\n From me \n> a \n> b\n-- \nBo"), "one two\nFrom me \n> a \n> b\n-- \nBo", ""},
		{"flowed link", typed("text/plain; format=Flowed; DelSp=yes", "https://a.example/x \nyz"), "https://a.example/xyz", ""},
	})
}

func TestStructure(t *testing.T) {
	html, attached := typed("text/html", "<p>Rich"), typed("message/rfc822", "Subject: Inner\n\nInside")
	const forward = "---------- Forwarded message ----------\nSubject: Inner\n\nInside"
	checkTexts(t, []textCase{
		{"alternative", multipart("alternative", "b", "\nPlain", html), "Plain", ""},
		{"HTML first", multipart("alternative", "b", html, "\nPlain"), "Plain", ""},
		{"blank alternative", multipart("alternative", "b", "\n \n", html), "Rich", ""},
		{"footer after HTML", multipart("mixed", "b", html, "\nFooter"), "Rich\n\nFooter", ""},
		{"around an image", multipart("mixed", "b", "\nOne\n", typed("image/png", "x"), "\nTwo"), "One\n\nTwo", ""},
		{"named body", typed("text/plain; name=body.txt", "Hi"), "Hi", ""},
		{"named file", multipart("mixed", "b", "\nHi", typed("text/plain; name=log.txt", "Log")), "Hi", ""},
		{"only enriched", typed("text/enriched", "Hi"), "Hi", ""},
		{"inline mail", multipart("mixed", "b", "\nSee", attached), "See\n\n" + forward, ""},
		{"attached mail", multipart("mixed", "b", "\nSee", "Content-Disposition: attachment\n"+attached), "See", ""},
		{"only an attached mail", multipart("mixed", "b", "Content-Disposition: attachment\n"+attached), forward, ""},
		{"digest", multipart("digest", "b", "\nSubject: Inner\n\nInside"), forward, ""},
		{"boundary is a prefix", multipart("mixed", "b", multipart("mixed", "b2", "\nOne\n--bb"), "\nTwo"), "One\n--bb\n\nTwo", ""},
		{"boundary reused", multipart("mixed", "b", multipart("mixed", "b", "\nOne"), "\nTwo"), "One\n\nTwo", "no parts"},
		{"unquoted boundary", typed("multipart/mixed; boundary==_a/b?", "--=_a/b? \n\nHi\n--=_a/b?--"), "Hi", ""},
		{"no closing boundary", typed("multipart/mixed; boundary=b", "--b\n\nOne\n--b\n\nTwo"), "One\n\nTwo", "closing"},
		{"no opening boundary", typed("multipart/mixed; boundary=b", "Hi\n--b--\n"), "Hi", ""},
		{"wrong boundary", typed("multipart/mixed; boundary=a", "--b\n"+html+"\n--b--"), "Rich", "declare"},
		{"no boundary", typed("multipart/mixed", "Hi"), "Hi", "no parts"},
		{"encoded multipart", "Content-Type: multipart/mixed; boundary=b\n" + encoded("base64", "LS1iCgpIaQotLWItLQ=="), "Hi", ""},
		{"text for a part's header", multipart("mixed", "b", "Hi there\n\nBye"), "Hi there\n\nBye", ""},
		{"text like a field", multipart("mixed", "b", "Code: 4815\nhttps://a.example"), "Code: 4815\nhttps://a.example", ""},
		{"text like a mail's field", multipart("mixed", "b", "Booked\nTo: Rome"), "Booked\nTo: Rome", ""},
		{"body marked as attached", "Content-Disposition: attachment\n\nHi", "Hi", ""},
		{"no blank line", "Subject: Hi\nHello there\nCode: 4815", "Hello there\nCode: 4815", ""},
		{"no blank line before a boundary", "Content-Type: multipart/mixed; boundary=b\n--b\n" + html + "\n--b--", "Rich", ""},
		{"bad last header line", "Content-Transfer-Encoding: base64\nX-Odd name: a\n b\n\naGk=", "hi", "malformed"},
		{"no header", "Hello there", "Hello there", ""},
		{"no body", "Subject: Hi", "", ""},
		{"no type", typed(`; name=""`, "Hi"), "Hi", ""},
		{"half a type", typed("text", "Hi"), "Hi", ""},
		{"mbox line", "From ada@example.org Mon Mar  3 09:15:00 2025\n" + html, "Rich", ""},
		{"bad header line", "Subject: a\nnot a field\n" + html, "Rich", "malformed"},
		{"indented header", "\ufeff " + html, "Rich", ""},
		{"unindented parameter", typed("text/plain;\ncharset=koi8-r", "\xc4\xc1"), "да", ""},
	})
	equal(t, "text with CR line ends", parse.Mail([]byte("Subject: a\r\rOne\rTwo")).Text, "One\nTwo")
}

func TestLongLines(t *testing.T) {
	subject, words := strings.Repeat("s", 5000), strings.Repeat("word ", 40_000)+"end"
	m := parse.Mail([]byte("Subject: " + subject + "\n" + typed("text/html", "<p>"+words+"</p>")))
	if *m.Subject != subject || m.Text != words {
		t.Errorf("got %d bytes of subject and %d of text", len(*m.Subject), len(m.Text))
	}
}

func nested(depth int) string {
	raw := "\nDeep"
	for i := range depth {
		raw = multipart("mixed", fmt.Sprint("b", i), raw)
	}
	return raw
}

func TestLimits(t *testing.T) {
	many := func(n int) string {
		return multipart("mixed", "b", append(strings.Split(strings.Repeat("\n|", n-1), "|")[:n-1], "\nLast")...)
	}
	checkTexts(t, []textCase{
		{"depth 30", nested(30), "Deep", ""},
		{"depth 31", nested(31), "", "30 deep"},
		{"1000 parts", many(1000), "Last", ""},
		{"1001 parts", many(1001), "", "1000 parts"},
		{"headers", "Subject: a\n" + strings.Repeat("X-Pad: 0123456789\n", 70_000) + "\nHi", "Hi", "1 MiB"},
	})
	checkWarning(t, parse.Mail([]byte(strings.Repeat("Content-Type: message/rfc822\n\n", 40))), "30 deep")
}

func TestSubject(t *testing.T) {
	for value, want := range map[string]string{
		"":                                      "",
		"one\n\ttwo":                            "one two",
		"=?UTF-8?B?w6k=?= =?utf-8?q?_a?= b":     "é a b",
		"a=?iso-8859-1*fr?Q?=E9?=b":             "aéb",
		"=?utf-8?q?=C3?=\n =?utf-8?q?=A9?=":     "é",
		"=?koi8-r?q?=C4?= =?iso-8859-1?q?=E9?=": "дé",
		"=?utf-8?b?w6k?=":                       "é",
		"=?utf-8?q?two words??=":                "two words?",
		"=?utf-8?q?=C3=A9?=":                    "é",
		"=?nonsense?q?hi?=":                     "hi",
		"=?utf-8?b??=":                          "",
		"is 1 =? 2 =?utf-8?q?open":              "is 1 =? 2 =?utf-8?q?open",
		"=?utf-8?q?a=0D=0ABcc:_x=1B[0m?=":       "a  Bcc: x[0m",
		"café":                                  "café",
		"caf\xe9":                               "café",
		"\x1b$BF|K\\\x1b(B":                     "日本",
		"\xc4\xc1\nContent-Type: text/plain; charset=koi8-r": "да",
	} {
		withEachLineEnd(t, value, "sUBJECT: "+value+"\n\nHi", func(t *testing.T, m *parse.Message) {
			equal(t, "subject", *m.Subject, want)
		})
	}
}

func TestAddresses(t *testing.T) {
	for value, want := range map[string]string{
		`a@x.org`: "|a@x.org",
		`"Byron, \"Ada\"" <a@x.org>, Bo <b@x.org>`:   `Byron, "Ada"|a@x.org Bo|b@x.org`,
		`Byron, Ada J. <a@x.org>`:                    "Byron, Ada J.|a@x.org",
		`a@x.org (Ada (A))`:                          "Ada (A)|a@x.org",
		`Ada(the first) <a(one)@ x.org>`:             "Ada|a@x.org",
		`a@x.org; b@x.org c@x.org,,`:                 "|a@x.org |b@x.org |c@x.org",
		`Us: a@x.org, Bo <b@x.org>; Nobody:;`:        "|a@x.org Bo|b@x.org",
		`undisclosed-recipients:;`:                   "",
		`<>`:                                         "",
		`boss@y.org <a@x.org>`:                       "boss@y.org|a@x.org",
		`"Boss <boss@y.org>" <a@x.org>`:              "Boss <boss@y.org>|a@x.org",
		`=?utf-8?q?=3Cboss@y.org=3E,?= <a@x.org>`:    "<boss@y.org>,|a@x.org",
		`"=?utf-8?b?Wm/Dqw==?=" <zoë@x.org>`:         "Zoë|zoë@x.org",
		`=?utf-8?q?Zo=C3?= =?utf-8?q?=AB?=<a@x.org>`: "Zoë|a@x.org",
		`=?utf-8?q?Ada_=3Ca=40x.org=3E?=`:            "Ada|a@x.org",
		`"a b"@x.org, <"c"@x.org>`:                   `|"a b"@x.org |c@x.org`,
		`a@[IPv6:2001:db8::1]`:                       "|a@[IPv6:2001:db8::1]",
		`<@relay.org:a@x.org>, b@x . org`:            "|a@x.org |b@x.org",
		`"Ada <a@x.org>`:                             "Ada|a@x.org",
		`Ada <<a@x.org>>, Bo <b@x.org`:               "Ada|a@x.org Bo|b@x.org",
		`< ada byron @x.org >`:                       `|"ada byron"@x.org`,
		`Mail System <>`:                             "Mail System|",
		`"Mailer"`:                                   "Mailer|",
		`<a@x.org at work>`:                          "|a@x.org",
		`Ada a@x.org`:                                "Ada|a@x.org",
		`Mailer <MAILER-DAEMON>`:                     "Mailer|MAILER-DAEMON",
		"a@x.org\nFrom: b@y.org":                     "|a@x.org |b@y.org",
	} {
		var got []string
		for _, a := range parse.Mail([]byte("From: " + value + "\n\n")).From {
			got = append(got, a.Name+"|"+a.Address)
		}
		equal(t, value, strings.Join(got, " "), want)
	}
}

func TestOtherHeaders(t *testing.T) {
	m := parse.Mail([]byte("MESSAGE-id : <1@x.org>\nIn-Reply-To: your mail <2@x.org> of Monday\nReferences: <3@x.org>,<4@\n x.org>\nCc: c@x.org\nReply-To: r@x.org\n\n"))
	equal(t, "first header", m.Headers[0], parse.Header{Name: "MESSAGE-id", Value: "<1@x.org>"})
	equal(t, "identifiers", fmt.Sprint(m.MessageID, m.InReplyTo, m.References), "1@x.org[2@x.org] [3@x.org 4@x.org]")
	equal(t, "addresses", fmt.Sprint(m.From, m.Cc, m.ReplyTo), "[] [{ c@x.org}] [{ r@x.org}]")
	equal(t, "subject", m.Subject, nil)
	equal(t, "bare identifier", parse.Mail([]byte("Message-ID: 1@x.org\n\n")).MessageID, "1@x.org")
}

func TestDate(t *testing.T) {
	date := func(value string) time.Time { return parse.Mail([]byte("Date: " + value + "\n\n")).Date }
	for _, value := range []string{
		"Mon, 3 Mar 2025 10:05:00 +0100 (CET)", "3 Mar 25 04:05 EST", "lun., 03 Mar 2025 9:5:0 GMT",
		"Mon Mar  3 09:05:00 2025", "2025-03-03T09:05:00Z", "Monday, 3 March 2025 09:05:00 UT",
		"Mon 3 Mar 2025 04:05:00 AM EST", "Monday, March 03, 2025 9:05 AM",
	} {
		equal(t, value, date(value).Format(time.RFC3339), "2025-03-03T09:05:00Z")
	}
	for _, value := range []string{"", "soon", "32 Mar 2025 09:05:00 +0000", "31 Dec 9999 23:59:59 -0500"} {
		equal(t, value, date(value), time.Time{})
	}
}

func TestFilenames(t *testing.T) {
	for params, want := range map[string]string{
		`filename=a.pdf (scanned)`:                                  "a.pdf",
		`filename=v1.2 (1).pdf`:                                     "v1.2 (1).pdf",
		`filename=two words.txt; size=2`:                            "two words.txt",
		`FILENAME = "a;\"b\".txt"`:                                  `a;"b".txt`,
		`filename="C:\docs\a.txt`:                                   `C:\docs\a.txt`,
		`filename="=?utf-8?q?=C3=A9?= =?utf-8?q?.txt?="`:            "é.txt",
		`filename==?utf-8?b?w6k=?=`:                                 "é",
		"filename=caf\xe9":                                          "café",
		`filename=e; filename*=iso-8859-2'pl'%B3`:                   "ł",
		`filename*1*=%A9; filename*2="%41"; filename*0*=utf-8''%C3`: "é%41",
		`filename*0="=?utf-8?q?=C3"; filename*1="=A9?="`:            "é",
		`filename*=UTF-8''a%0D%0Ab%00%`:                             "a  b%",
		`filename=""`:                                               "fallback",
	} {
		m := parse.Mail([]byte("Content-Disposition: attachment; " + params + "\n" + typed("text/plain; name=fallback", "")))
		equal(t, params, m.Attachments[0].Filename, want)
	}
}

func TestAttachments(t *testing.T) {
	raw := multipart("mixed", "b",
		multipart("related", "c", typed("text/html", "Hi"), "Content-ID: <logo@x>\nContent-Type: IMAGE/PNG\n"+encoded("base64", "AAEC")),
		"Content-Disposition: attachment; filename=a.txt\n"+typed("text/plain; charset=iso-8859-1", "caf\xe9"),
		"Content-Type: application/; name=cut.pdf\n"+encoded("base64", "JVBER"))
	withEachLineEnd(t, "three", raw, func(t *testing.T, m *parse.Message) {
		var got []string
		for _, a := range m.Attachments {
			got = append(got, fmt.Sprintf("%s|%s|%s|%v|%s", a.Filename, a.ContentType, a.ContentID, a.Inline, a.Bytes()))
		}
		equal(t, "attachments", got, []string{
			"|image/png|logo@x|true|\x00\x01\x02", "a.txt|text/plain||false|caf\xe9", "cut.pdf|application/octet-stream||false|%PD",
		})
		equal(t, "warnings before decoding", m.Warnings, nil)
		checkWarning(t, m, `"cut.pdf" has damaged`)
	})
}

func TestSnippet(t *testing.T) {
	for raw, want := range map[string]string{
		"\n*****\nHi,\n\n> open <https://a.example/v> or ( http://b.example ) - soon\x1b": "Hi, open or - soon",
		"\nhttps://a.example/v":         "https://a.example/v",
		"\n" + strings.Repeat("字", 200): strings.Repeat("字", 160) + "…",
		typed("text/html", `<title>T</title><p hidden>Preview</p><a href="https://a.example">Open</a>`): "Open",
	} {
		equal(t, raw, parse.Mail([]byte(raw)).Snippet(), want)
	}
}
