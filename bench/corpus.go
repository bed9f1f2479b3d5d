package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"mime/quotedprintable"
	"slices"
	"strings"
)

// An author writes seeded text whose words are distributed as a language's are.
type author struct {
	*rand.Rand
	vocabulary []string
	rank       *rand.Zipf
}

func newAuthor() *author {
	a := &author{Rand: rand.New(rand.NewPCG(1, 1))}
	syllables := strings.Fields("a be com de er for gi ho in ju ka le ment no o pro qui re st tion un ver we ex ly th an is ou ch")
	for rank := range 20_000 {
		var word strings.Builder
		for range 1 + len(fmt.Sprint(rank))/2 + a.IntN(2) {
			word.WriteString(syllables[a.IntN(len(syllables))])
		}
		a.vocabulary = append(a.vocabulary, word.String())
	}
	a.rank = rand.NewZipf(a.Rand, 1.1, 3, uint64(len(a.vocabulary)-1))
	return a
}

func (a *author) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = a.vocabulary[a.rank.Uint64()]
	}
	return strings.Join(words, " ")
}

func (a *author) header(contentType string) []byte {
	return fmt.Appendf(nil, "From: News <news@sender.test>\r\nSubject: %s\r\nDate: Fri, 1 Jan 2027 12:00:00 +0000\r\nMIME-Version: 1.0\r\nContent-Type: %s\r\n\r\n",
		a.words(6), contentType)
}

// plain returns a text mail of about size bytes, with a code in it.
func (a *author) plain(size int) []byte {
	mail := fmt.Appendf(a.header("text/plain; charset=utf-8"), "Your verification code is %06d.\r\n\r\n", a.IntN(1e6))
	for len(mail) < size-130 { // the sender adds two headers
		mail = fmt.Appendf(mail, "%s.\r\n", a.words(11))
	}
	return mail
}

// html returns a newsletter of about size bytes: nested tables, inline styles and tracked links.
func (a *author) html(size int) []byte {
	mail := bytes.NewBuffer(a.header("text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable"))
	w := quotedprintable.NewWriter(mail)
	fmt.Fprint(w, `<html><head><style>.small{font-size:12px}</style></head><body><table width="600" align="center">`)
	for mail.Len() < size {
		fmt.Fprintf(w, `<tr><td style="padding:16px 24px;font-family:Helvetica,Arial,sans-serif;color:#333333"><table role="presentation"><tr><td>`+
			`<h2 style="margin:0;font-size:20px">%s</h2><p style="line-height:1.5">%s</p><a class="small" href="https://click.sender.test/%x?u=1&amp;m=2">%s</a>`+
			"</td></tr></table></td></tr>\n", a.words(4), a.words(50), a.Uint64(), a.words(2))
	}
	fmt.Fprint(w, "</table></body></html>\n")
	check(w.Close())
	return bytes.ReplaceAll(mail.Bytes(), []byte("\n."), []byte("\n=2E"))
}

// attachment returns a short mail with a file of size random bytes.
func (a *author) attachment(size int) []byte {
	file := make([]byte, size)
	for i := range file {
		file[i] = byte(a.Uint32())
	}
	mail := fmt.Appendf(a.header("multipart/mixed; boundary=part"), "--part\r\nContent-Type: text/plain\r\n\r\n%s\r\n--part\r\n"+
		"Content-Type: application/pdf\r\nContent-Disposition: attachment; filename=report.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n", a.words(11))
	for line := range slices.Chunk(file, 57) {
		mail = append(base64.StdEncoding.AppendEncode(mail, line), "\r\n"...)
	}
	return append(mail, "--part--\r\n"...)
}

func corpus(n int, write func(size int) []byte, size int) [][]byte {
	mails := make([][]byte, n)
	for i := range mails {
		mails[i] = write(size)
	}
	return mails
}
