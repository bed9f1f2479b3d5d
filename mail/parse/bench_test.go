package parse_test

import (
	"bytes"
	"fmt"
	"mime/quotedprintable"
	"strings"
	"testing"

	"example.com/cubby/mail/parse"
)

const (
	usualHeader = "From: Garden Shop <shop@example.org>\nTo: bot@example.net\nSubject: Your order\n" +
		"Date: Mon, 3 Mar 2025 09:15:00 +0000\nMessage-ID: <1@example.org>\nMIME-Version: 1.0\n"
	prose   = "The garden is waking up, and there is plenty to be done before summer.\n"
	htmlRow = `<tr><td class="row" style="padding:12px 24px;font-family:Arial,sans-serif;font-size:16px;color:#333333">` +
		`<p style="margin:0">` + prose + prose + `<a href="https://example.org/a?b=1&amp;c=2">Read more</a></p></td></tr>` + "\n"
)

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) }

func quotedHTML(size int) string {
	var body bytes.Buffer
	w := quotedprintable.NewWriter(&body)
	fmt.Fprint(w, "<table>", fill(htmlRow, size))
	w.Close()
	return usualHeader + "Content-Type: text/html; charset=utf-8\n" + encoded("quoted-printable", body.String())
}

func withAttachment(size int) string {
	return usualHeader + multipart("mixed", "b", "\n"+prose, "Content-Type: image/png\n"+encoded("base64", fill(strings.Repeat("AbC1", 19)+"\n", size)))
}

func benchmark(b *testing.B, name, raw string) {
	input := []byte(strings.ReplaceAll(strings.ReplaceAll(raw, "\r", ""), "\n", "\r\n"))
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(input)))
		b.ReportAllocs()
		for b.Loop() {
			parse.Mail(input).Snippet()
		}
	})
}

func BenchmarkUsual(b *testing.B) {
	benchmark(b, "plain/4KB", usualHeader+"\n"+fill(prose, 4e3))
	benchmark(b, "html/40KB", quotedHTML(37e3))
	benchmark(b, "attachment/1MB", withAttachment(1e6))
}

// BenchmarkGrowth shows that speed does not fall with size, whatever the shape.
func BenchmarkGrowth(b *testing.B) {
	repeating := func(head, unit string) func(int) string {
		return func(size int) string { return head + fill(unit, size) }
	}
	html := typed("text/html", "")
	for name, build := range map[string]func(size int) string{
		"plain":           repeating(usualHeader+"\n", prose),
		"html":            quotedHTML,
		"attachment":      withAttachment,
		"near boundaries": repeating(typed("multipart/mixed; boundary=--", "----\n\n"), "-----\n"),
		"folded header":   repeating("Subject: a\n", " a\n"),
		"encoded words":   repeating("Subject: ", "=?a?q?"),
		"open words":      repeating("To: ", "=? "),
		"addresses":       repeating("To: ", `a, "b" (c) `),
		"parameters":      repeating("Content-Type: a/b", "; name*1=a"),
		"escapes":         repeating(encoded("quoted-printable", ""), "=   "),
		"bad base64":      repeating(encoded("base64", ""), "QQ==\n"),
		"open tags":       repeating(html, "<b>a"),
		"stray end tags":  repeating(html+strings.Repeat("<b>", 300), "</i>"),
		"links":           repeating(html, `<blockquote><a href="h:x">a`),
		"style rules":     repeating(html, `<p class=a>a<style>.a{color:red}</style>`),
	} {
		for _, size := range []int{40e3, 400e3, 4e6} {
			benchmark(b, fmt.Sprintf("%s/%dKB", name, size/1000), build(size))
		}
	}
}
