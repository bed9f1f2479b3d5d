package parse_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/mail/parse"
)

// checkPromises holds any input to what the package promises.
func checkPromises(t *testing.T, raw string) {
	input := []byte(raw)
	m := parse.Mail(input)
	lines := slices.Concat([]string{m.MessageID, m.Snippet()}, m.References, allWarnings(m))
	for _, h := range m.Headers {
		lines = append(lines, h.Name, h.Value)
	}
	for _, a := range slices.Concat(m.From, m.To) {
		lines = append(lines, a.Name, a.Address)
	}
	for _, a := range m.Attachments {
		lines = append(lines, a.Filename, a.ContentType, a.ContentID)
	}
	texts := []string{m.Text, m.HTML}
	if page := m.Page(); page != nil {
		texts = append(texts, page.Text, page.Hidden, page.Notes)
		spans := slices.Concat(page.Emphasis, page.Cells, page.Quotes)
		for _, link := range page.Links {
			lines, spans = append(lines, link.URL), append(spans, parse.Span{Start: link.Start, End: link.End})
		}
		for _, s := range spans {
			texts = append(texts, page.Text[s.Start:s.End])
		}
	}
	for _, s := range slices.Concat(lines, texts) {
		if !utf8.ValidString(s) {
			t.Errorf("%q is not UTF-8", s)
		}
	}
	for _, line := range lines {
		if strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%q is not one printable line", line)
		}
	}
	if string(input) != raw {
		t.Error("the input was modified")
	}
}

func FuzzMail(f *testing.F) {
	f.Add(nested(3))
	f.Add("From x\n Subject : a\nbad\n" + typed("text/plain;\nformat=flowed; charset=utf-7", "a \n+ZeU-"))
	f.Add(multipart("alternative", "b", encoded("base64", "aGk=\n!"), encoded("quoted-printable", "=41=\n"),
		encoded("x-uue", "begin 1\n#:&5L\nend"), typed("message/rfc822", typed("text/html", "<p>a"))))
	f.Fuzz(checkPromises)
}

func FuzzHeaderValue(f *testing.F) {
	f.Add(`G: "a\"b" (c) <@d:e@f>, =?utf-8?b?w6k?= g@[h:i];`)
	f.Add(`a/b; name*0*=utf-8''%C3; name*1="=?l1?q?=E9?="`)
	f.Add("Mon, 3 Mar 2025 10:05:00 EST (x)")
	f.Fuzz(func(t *testing.T, value string) {
		var raw strings.Builder
		for _, name := range []string{"From", "Date", "References", "Content-Type", "Content-Disposition", "Content-ID"} {
			raw.WriteString(name + ": " + value + "\n")
		}
		checkPromises(t, raw.String())
	})
}

func FuzzPage(f *testing.F) {
	f.Add(`<style>@media x{} .a,p#b{font:0/0 a;color:rgba(1,2,3,.5)}</style><p class=a>x<table><td bgcolor=fff><b>y`)
	f.Add(`<blockquote><a href="h:x"><img alt=é></a><a href="h:y">z<hr id=zwchr><pre>a&zwnj;` + "\n<!--c-->")
	f.Fuzz(func(t *testing.T, html string) { checkPromises(t, typed("text/html", html)) })
}
