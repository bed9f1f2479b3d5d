package parse

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// text decodes a text part.
func (w *walker) text(p part) string {
	data, problem := decodeTransfer(p.encoding, p.content)
	if problem != "" {
		w.warn("A text part %s.", problem)
	}
	label := p.params.get("charset")
	if label == "" && p.mediaType == "text/html" {
		label = metaCharset(data)
	}
	text, known := decodeCharset(data, label)
	if !known {
		w.warn("The charset %.40q is unknown; some characters may be wrong.", label)
	} else if strings.EqualFold(label, "utf-8") && !utf8.Valid(data) {
		w.warn("A text part is declared as UTF-8 but is not; some characters were replaced.")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if p.mediaType == "text/html" {
		return text
	}
	text = unixLineEnds(text)
	if strings.EqualFold(p.params.get("format"), "flowed") {
		return unflow(text, strings.EqualFold(p.params.get("delsp"), "yes"))
	}
	return text
}

// unixLineEnds turns CRLF, and CR alone, into LF.
func unixLineEnds(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		i := strings.IndexByte(text, '\r')
		if i < 0 {
			out.WriteString(text)
			return out.String()
		}
		out.WriteString(text[:i])
		if text = text[i+1:]; text == "" || text[0] != '\n' {
			out.WriteByte('\n')
		}
	}
}

// metaCharset returns the charset that an HTML document declares for itself.
// Templates keep the declaration after a mailer has recoded them, so it does
// not count against text that is evidently UTF-8.
func metaCharset(html []byte) string {
	if utf8.Valid(html) && bytes.IndexByte(html, '\x1b') < 0 {
		return ""
	}
	_, label, _ := bytes.Cut(bytes.ToLower(html[:min(len(html), 2048)]), []byte("charset="))
	label = bytes.TrimLeft(label, `"' `)
	return string(label[:max(0, bytes.IndexAny(label, `"' ;/>`))])
}

// unflow joins the lines that format=flowed wrapped (RFC 3676), so that a long
// link is whole again. Quoted lines keep their breaks and their marks.
func unflow(text string, deleteSpace bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for more := true; more; {
		var line string
		line, text, more = strings.Cut(text, "\n")
		quoted := strings.HasPrefix(line, ">")
		line = strings.TrimPrefix(line, " ")
		flows := strings.HasSuffix(line, " ") && line != "-- " && !quoted &&
			text != "" && text[0] != '>' && text[0] != '\n' && !strings.HasPrefix(text, "-- \n")
		if flows && deleteSpace {
			line = line[:len(line)-1]
		}
		out.WriteString(line)
		if more && !flows {
			out.WriteByte('\n')
		}
	}
	return out.String()
}
