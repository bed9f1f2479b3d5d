package parse

import (
	"cmp"
	"strings"
)

// part is a mail or one part of it, with its content still encoded.
type part struct {
	// fields are unfolded but not decoded, and need not be UTF-8.
	fields  []Header
	content []byte

	mediaType   string
	params      params
	encoding    string
	disposition string
	filename    string
}

func (w *walker) part(raw []byte, defaultType string, isFamiliar fieldTest) part {
	var p part
	p.fields, p.content = w.header(raw, isFamiliar)

	declared, typeParams := splitParams(p.field("Content-Type"))
	p.mediaType, p.params = mediaType(declared, defaultType), typeParams

	disposition, dispositionParams := splitParams(p.field("Content-Disposition"))
	p.disposition = disposition
	p.filename = cmp.Or(dispositionParams.text("filename"), typeParams.text("name"),
		typeParams.text("filename"), dispositionParams.text("name"))

	declared, _ = splitParams(p.field("Content-Transfer-Encoding"))
	var known bool
	if p.encoding, known = transferEncoding(declared); !known {
		w.warn("The transfer encoding %.40q is unknown; the part was read as it stands.", declared)
	}
	return p
}

func (p part) field(name string) string { return firstValue(p.fields, name) }

// mediaType returns a well-formed type/subtype (RFC 2045 §5.2).
func mediaType(declared, defaultType string) string {
	major, minor, _ := strings.Cut(declared, "/")
	switch {
	case isToken(major) && isToken(minor):
		return declared
	case major == "multipart":
		return "multipart/mixed"
	case major == "", major == "text", major == "plain":
		return defaultType
	case minor == "" && major != "application" && major != "image":
		return defaultType
	}
	return "application/octet-stream"
}

func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r <= ' ' || r > '~' || strings.ContainsRune(`()<>@,;:\"/[]?=`, r))
	})
}
