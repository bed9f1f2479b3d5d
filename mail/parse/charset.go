package parse

import (
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/emersion/go-message/charset"
)

// westernCharset gives every byte a meaning. As in browsers, it also stands
// for ISO-8859-1, whose senders mean its quotes and euro sign.
const westernCharset = "windows-1252"

// charsetAliases are labels seen in mail that the registries lack or read too narrowly.
var charsetAliases = map[string]string{
	"us-ascii": "", "ascii": "", "ansi-x3.4-1968": "", "unknown-8bit": "", "x-unknown": "", "default": "",
	"utf8": "utf-8", "unicode-1-1-utf-7": "utf-7", "utf7": "utf-7",
	"iso-8859-1": westernCharset, "latin1": westernCharset, "latin-1": westernCharset,
	"cp932": "shift_jis", "cp936": "gbk", "euc-cn": "gbk", "cp949": "euc-kr", "ms949": "euc-kr", "uhc": "euc-kr",
	"cp950": "big5", "cp-850": "ibm850", "win-1251": "windows-1251", "cp874": "windows-874", "macroman": "macintosh",
	"iso-2022-jp-1": "iso-2022-jp", "iso-2022-jp-2": "iso-2022-jp", "iso-2022-jp-3": "iso-2022-jp", "cp50220": "iso-2022-jp",
}

// decodeCharset returns data as UTF-8. The declared charset is believed.
// Without a known one, data is UTF-8 if it can be, and Western otherwise.
func decodeCharset(data []byte, label string) (text string, known bool) {
	label = strings.ToLower(strings.Trim(label, ` "'`))
	if alias, ok := charsetAliases[strings.ReplaceAll(label, "_", "-")]; ok {
		label = alias
	}
	switch label {
	case "":
		if utf8.Valid(data) {
			return string(data), true
		}
		label = westernCharset
	case "utf-8":
		if utf8.Valid(data) {
			return string(data), true
		}
		return strings.ToValidUTF8(string(data), "\ufffd"), true
	case "utf-7":
		return decodeUTF7(data), true
	case "iso-2022-jp":
		// It has seven bits, so a gateway has recoded this text and left its label.
		if utf8.Valid(data) && utf8.RuneCount(data) < len(data) {
			return string(data), true
		}
	}
	var decoded []byte
	r, err := charset.Reader(label, bytes.NewReader(data))
	if err == nil {
		decoded, err = io.ReadAll(r)
	}
	// A charset that browsers have retired decodes to one replacement character.
	if err != nil || len(data) > utf8.UTFMax && string(decoded) == "\ufffd" {
		text, _ = decodeCharset(data, "")
		return text, false
	}
	text, _ = decodeCharset(decoded, "utf-8")
	return text, true
}

// toUTF8 reads a header's raw bytes: as UTF-8 (RFC 6532) or, failing that, in
// the charset of the mail's text, as older mailers wrote them.
func toUTF8(s, bodyCharset string) string {
	switch {
	case strings.Contains(s, "\x1b$B"):
		bodyCharset = "iso-2022-jp"
	case utf8.ValidString(s):
		return s
	case strings.HasPrefix(strings.ToLower(bodyCharset), "utf"):
		bodyCharset = ""
	}
	s, _ = decodeCharset([]byte(s), bodyCharset)
	return s
}

// decodeUTF7 reads RFC 2152, in which Exchange writes its delivery reports and
// which golang.org/x/text leaves out.
func decodeUTF7(data []byte) string {
	var text strings.Builder
	for {
		direct, rest, shifted := bytes.Cut(data, []byte("+"))
		text.Write(direct)
		if !shifted {
			return strings.ToValidUTF8(text.String(), "\ufffd")
		}
		n := 0
		for n < len(rest) && isBase64(rest[n]) {
			n++
		}
		if n == 0 {
			text.WriteByte('+')
		}
		octets, _ := salvageBase64(nil, rest[:n])
		units := make([]uint16, len(octets)/2)
		for i := range units {
			units[i] = binary.BigEndian.Uint16(octets[2*i:])
		}
		text.WriteString(string(utf16.Decode(units)))
		data = bytes.TrimPrefix(rest[n:], []byte("-"))
	}
}
