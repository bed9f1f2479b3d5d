package parse

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// renderer walks HTML's tokens with a stack of open elements. It builds no
// tree: html.Parse is several times slower and refuses deep nesting.
type renderer struct {
	z      *html.Tokenizer
	sheet  sheet
	styles styleCache
	stack  []element
	// started counts the elements at the bottom of the stack that have text.
	started int

	page            Page
	visible, hidden layout
	notes           []byte
	// link is the open link.
	link         Link
	linkHasImage bool
	// history is where the earlier mail begins if it runs to the end, or -1.
	history int
	// lateStyle is set if a style sheet came after text that it may hide.
	lateStyle bool
}

func renderPage(source string) *Page {
	r := render(source, sheet{})
	if r.lateStyle {
		r = render(source, r.sheet)
	}
	return r.finish()
}

func render(source string, known sheet) *renderer {
	r := &renderer{z: html.NewTokenizer(strings.NewReader(source)), sheet: known, history: -1}
	r.visible.text, r.styles = make([]byte, 0, len(source)/2), styleCache{}
	r.stack = append(make([]element, 0, 32), element{background: white})
	for {
		switch token := r.z.Next(); token {
		case html.ErrorToken:
			r.closeFrom(1)
			return r
		case html.TextToken:
			r.text()
		case html.StartTagToken, html.SelfClosingTagToken:
			r.startTag(token == html.SelfClosingTagToken)
		case html.CommentToken:
			if !bytes.HasPrefix(r.z.Raw(), []byte("<!--[if")) { // markup for Outlook alone
				r.note(r.z.Text())
			}
		case html.EndTagToken:
			name, _ := r.z.TagName()
			r.endTag(tagOf(name))
		}
	}
}

func (r *renderer) text() {
	e := r.top()
	if !e.preformatted && len(bytes.TrimSpace(r.z.Raw())) == 0 {
		if r.hidden.widen(gapSpace); !e.removed {
			r.visible.widen(gapSpace)
		}
		return
	}
	r.write(r.z.Text())
}

func (r *renderer) write(text []byte) {
	e := r.top()
	if e.hides() {
		r.hidden.write(text, false)
		return
	}
	if start := r.visible.write(text, e.preformatted); start >= 0 {
		for ; r.started < len(r.stack); r.started++ {
			r.stack[r.started].start = start
		}
		r.hidden.widen(gapLine)
	}
}

func (r *renderer) note(text []byte) {
	if len(text) > 0 {
		r.notes = append(append(r.notes, text...), "\n\n"...)
	}
}

func (r *renderer) startTag(selfClosing bool) {
	name, more := r.z.TagName()
	tag := tagOf(name)
	switch tag {
	case atom.Style, atom.Script, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		r.rawText(tag, selfClosing)
		return
	case atom.Noscript:
		r.z.NextIsNotRawText() // mail clients run no scripts
	case atom.Head, atom.Meta, atom.Link:
		return
	}
	a := r.attributes(tag, more)
	st := defaultStyle(tag)
	st.override(a.legacy)
	r.sheet.apply(&st, name, a.class, a.id)
	st.override(a.inline)

	r.note(a.alt)
	r.closeImplied(tag)
	if r.history < 0 && a.beginsQuote() {
		r.history = len(r.visible.text)
	}
	switch {
	case isVoid(tag):
		if !r.top().removed && !st.removes() {
			r.void(tag, a.alt)
		}
	case !selfClosing || gapAround(tag) != gapNone || tag == atom.A || tag == atom.Span:
		r.open(tag, st, &a)
	}
}

// rawText consumes an element whose content is never shown.
func (r *renderer) rawText(tag atom.Atom, selfClosing bool) {
	if selfClosing { // <title/> must not swallow the mail
		r.z.NextIsNotRawText()
		return
	}
	if r.z.Next() == html.TextToken && tag == atom.Style {
		r.sheet.add(lowerASCII(r.z.Text()))
		r.lateStyle = r.lateStyle || len(r.visible.text)+len(r.hidden.text) > 0
	}
}

func (r *renderer) void(tag atom.Atom, alt []byte) {
	switch tag {
	case atom.Br:
		r.visible.lineBreak()
		r.hidden.widen(gapSpace)
	case atom.Hr:
		r.visible.widen(gapParagraph)
	case atom.Img:
		if r.link.URL != "" && r.link.Text == "" {
			var description layout
			description.write(alt, false)
			r.link.Text = string(description.text)
		}
		r.linkHasImage = true
	}
}

// linkTarget returns an href as a browser reads it, or "" if it leads nowhere
// outside the mail.
func linkTarget(href []byte) string {
	url := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, string(bytes.TrimSpace(href)))
	scheme, _, ok := strings.Cut(url, ":")
	if !ok || !isToken(scheme) || scheme[0] == '#' {
		return ""
	}
	switch strings.ToLower(scheme) {
	case "javascript", "vbscript", "data", "cid", "about", "x-apple-data-detectors":
		return ""
	}
	return strings.ReplaceAll(url, " ", "%20")
}

func (r *renderer) finish() *Page {
	p := r.page
	p.Text, p.Hidden, p.Notes = string(r.visible.text), string(r.hidden.text), string(r.notes)
	if r.history >= 0 && r.history < len(p.Text) {
		p.Quotes = append(p.Quotes, Span{len(p.Text) - len(strings.TrimLeft(p.Text[r.history:], " \t\n")), len(p.Text)})
	}
	for i, link := range p.Links {
		if link.Start < link.End {
			p.Links[i].Text = p.Text[link.Start:link.End]
		}
	}
	p.Emphasis, p.Cells, p.Quotes = inOrder(p.Emphasis), inOrder(p.Cells), inOrder(p.Quotes)
	return &p
}

// inOrder sorts spans, which were collected as their elements closed.
func inOrder(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	return slices.Compact(spans)
}

// tagOf returns the atom for a tag's name. A name that HTML does not have,
// such as Word's o:p, gets a hash with a length of zero, which no atom has.
func tagOf(name []byte) atom.Atom {
	if tag := atom.Lookup(name); tag != 0 {
		return tag
	}
	var hash atom.Atom
	for _, c := range name {
		hash = hash*31 + atom.Atom(c)
	}
	return hash << 8
}
