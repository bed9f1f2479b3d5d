package parse

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// attributes are those of a start tag that bear on what is seen. The slices
// last until the next token.
type attributes struct {
	class, id, href, alt []byte
	// legacy is what attributes older than CSS say; inline is the style attribute.
	legacy, inline style
	button         bool
}

func (r *renderer) attributes(tag atom.Atom, more bool) (a attributes) {
	for more {
		var key, value []byte
		switch key, value, more = r.z.TagAttr(); string(key) {
		case "style":
			a.inline = r.styles.parse(value)
		case "class":
			a.class = lowerASCII(value)
		case "id":
			a.id = lowerASCII(value)
		case "href":
			a.href = value
		case "alt":
			a.alt = value
		case "role":
			a.button = string(value) == "button"
		case "hidden":
			a.legacy.set(undisplayed, true)
		case "bgcolor", "background":
			if len(value) > 0 {
				a.legacy.setBackground(lowerASCII(value))
			}
		case "color", "text":
			if tag == atom.Font || tag == atom.Body {
				a.legacy.setColor(lowerASCII(value))
			}
		case "size":
			if tag == atom.Font {
				a.legacy.set(tiny, false)
				a.legacy.set(large, bytes.ContainsAny(value, "567"))
			}
		}
	}
	a.button = a.button || bytes.Contains(a.class, []byte("button")) || bytes.Contains(a.class, []byte("btn"))
	return a
}

// wrapsQuote reports whether a mail client puts the earlier mail in such an element.
func (a *attributes) wrapsQuote() bool {
	for class := range bytes.FieldsSeq(a.class) {
		switch string(class) {
		case "gmail_quote", "yahoo_quoted", "protonmail_quote", "moz-cite-prefix", "zmail_extra", "tutanota_quote":
			return true
		}
	}
	return string(a.id) == "olk_src_body_section" || string(a.id) == "mail-editor-reference-message-container"
}

// beginsQuote reports whether a mail client puts the earlier mail from such an
// element on, with nothing around it.
func (a *attributes) beginsQuote() bool {
	switch string(a.id) {
	case "divrplyfwdmsg", "x_divrplyfwdmsg", "appendonsend", "stopspelling", "zwchr":
		return true
	}
	return string(a.class) == "outlookmessageheader"
}

// defaultStyle is a browser's own style for a tag.
func defaultStyle(tag atom.Atom) (s style) {
	switch tag {
	case atom.B, atom.Strong, atom.Th, atom.Mark, atom.H4, atom.H5, atom.H6:
		s.set(bold, true)
	case atom.H1, atom.H2, atom.H3, atom.Big:
		s.set(large, true)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		s.set(monospace, true)
	case atom.Pre, atom.Textarea, atom.Xmp, atom.Plaintext:
		s.set(preformatted|monospace, true)
	case atom.A:
		s.set(hasColor, true)
		s.color = unknownColor
	case atom.Template, atom.Datalist, atom.Rp:
		s.set(undisplayed, true)
	}
	return s
}

// gapAround is the white space that sets a tag's content apart.
func gapAround(tag atom.Atom) gap {
	switch tag {
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Pre, atom.Hr, atom.Ul, atom.Ol, atom.Dl:
		return gapParagraph
	case atom.Div, atom.Table, atom.Tr, atom.Li, atom.Dt, atom.Dd, atom.Center, atom.Caption, atom.Address, atom.Article,
		atom.Aside, atom.Section, atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Figure, atom.Figcaption, atom.Form,
		atom.Fieldset, atom.Legend, atom.Details, atom.Summary, atom.Option, atom.Textarea, atom.Body:
		return gapLine
	case atom.Td, atom.Th:
		return gapCell
	case atom.Button:
		return gapSpace
	}
	return gapNone
}

// isVoid reports whether a tag has no content and no end tag.
func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input,
		atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}

func isCell(tag atom.Atom) bool { return tag == atom.Td || tag == atom.Th }

func isHeading(tag atom.Atom) bool {
	return tag == atom.H1 || tag == atom.H2 || tag == atom.H3 || tag == atom.H4 || tag == atom.H5 || tag == atom.H6
}
