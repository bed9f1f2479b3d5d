package parse

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// The transfer encodings that need decoding.
const (
	encodingBase64 = "base64"
	encodingQuoted = "quoted-printable"
	encodingUU     = "uuencode"
)

// transferEncoding returns one of the constants above, or "" for content that
// stands as it is.
func transferEncoding(declared string) (encoding string, known bool) {
	switch strings.ReplaceAll(strings.ReplaceAll(declared, "-", ""), "_", "") {
	case "", "7bit", "8bit", "binary":
		return "", true
	case "base64":
		return encodingBase64, true
	case "quotedprintable", "quoted":
		return encodingQuoted, true
	case "uuencode", "xuuencode", "uue", "xuue":
		return encodingUU, true
	}
	return "", false
}

// decodeTransfer undoes a transfer encoding as far as it can. A problem
// completes the sentence "The part ...".
func decodeTransfer(encoding string, content []byte) (data []byte, problem string) {
	switch encoding {
	case encodingBase64:
		return decodeBase64(content)
	case encodingQuoted:
		return appendUnescaped(make([]byte, 0, len(content)), content, '='), ""
	case encodingUU:
		return decodeUU(content), ""
	}
	return content, ""
}

// appendUnescaped decodes each escape byte that two hex digits follow, drops
// one that ends a line (RFC 2045 §6.7), and keeps any other. The standard
// library's readers stop at the first slip instead.
func appendUnescaped(dst, src []byte, escape byte) []byte {
	for {
		i := bytes.IndexByte(src, escape)
		if i < 0 {
			return append(dst, src...)
		}
		dst, src = append(dst, src[:i]...), src[i+1:]
		var octet [1]byte
		if n, _ := hex.Decode(octet[:], src[:min(2, len(src))]); n == 1 {
			dst, src = append(dst, octet[0]), src[2:]
			continue
		}
		rest := bytes.TrimLeft(src, " \t\r")
		if escape == '=' && (len(rest) == 0 || rest[0] == '\n') {
			src = rest[min(1, len(rest)):]
		} else {
			dst = append(dst, escape)
		}
	}
}

func decodeBase64(content []byte) (data []byte, problem string) {
	data, err := base64.StdEncoding.AppendDecode(nil, content)
	if err == nil {
		return data, ""
	}
	if looksLikeWords(content) {
		return content, "is declared as base64 but is not; it was kept as it stands"
	}
	data, intact := salvageBase64(data[:0], content)
	if !intact {
		problem = "has damaged or incomplete base64; what could be decoded was kept"
	}
	return data, problem
}

// looksLikeWords tells text that was never encoded from damaged base64, by
// the spaces and punctuation within its first lines.
func looksLikeWords(content []byte) bool {
	var total, foreign int
	for line := range bytes.Lines(content[:min(len(content), 1024)]) {
		line = bytes.TrimSpace(line)
		n := countForeign(line)
		if foreign+n == 0 && (len(line) >= 40 || bytes.HasSuffix(line, []byte("="))) {
			return false
		}
		total, foreign = total+len(line), foreign+n
	}
	return foreign*12 > total
}

// salvageBase64 skips foreign characters, decodes each padded run by itself,
// and stops at a footer that a mailing list added.
func salvageBase64(dst, content []byte) (data []byte, intact bool) {
	run := make([]byte, 0, len(content))
	intact = true
	flush := func() {
		if len(run)%4 == 1 {
			run, intact = run[:len(run)-1], false
		}
		dst, _ = base64.RawStdEncoding.AppendDecode(dst, run) // run holds only the alphabet
		run = run[:0]
	}
	mayEnd := false
	for line := range bytes.Lines(bytes.TrimSpace(content)) {
		line = bytes.TrimSpace(line)
		if countForeign(line) > 0 {
			if intact = false; mayEnd {
				break
			}
		}
		for _, c := range line {
			if isBase64(c) {
				run = append(run, c)
			} else if c == '=' && len(run)%4 > 1 {
				flush()
			}
		}
		mayEnd = len(line) == 0 || line[len(line)-1] == '='
	}
	intact = intact && len(run)%4 == 0
	flush()
	return dst, intact
}

func countForeign(line []byte) (n int) {
	for _, c := range line {
		if !isBase64(c) && c != '=' {
			n++
		}
	}
	return n
}

func isBase64(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}

// decodeUU decodes the lines between "begin" and "end". Each starts with its
// length, and has six bits to a character, counted from the space.
func decodeUU(content []byte) []byte {
	_, rest, ok := bytes.Cut(content, []byte("begin "))
	if !ok {
		return content
	}
	_, rest, _ = bytes.Cut(rest, []byte("\n"))
	var data []byte
	for line := range bytes.Lines(rest) {
		if line = trimLineEnd(line); string(line) == "end" {
			break
		}
		sextet := func(i int) byte {
			if i >= len(line) {
				return 0 // trailing spaces are often lost on the way
			}
			return (line[i] - ' ') & 63
		}
		for i := range min(int(sextet(0)), 3*len(line)) {
			at, shift := 1+i/3*4+i%3, 2+i%3*2
			data = append(data, sextet(at)<<shift|sextet(at+1)>>(6-shift))
		}
	}
	return data
}
