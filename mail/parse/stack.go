package parse

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// maxNesting bounds the stack, and so the search for each end tag's element.
// As in browsers, elements past it become siblings.
const maxNesting = 256

// maxSpans bounds the lists in which four bytes of markup could cost sixteen.
const maxSpans = 50_000

// element is an open element, with what it inherits.
type element struct {
	tag atom.Atom
	gap gap
	// start is the offset of its first visible text, once it has any.
	start int

	color, background color
	// removed hides all descendants; one may undo the other three.
	removed, invisible, tiny, faint bool
	preformatted                    bool

	emphasis, link, quote bool
	// button counts down the levels within which a link is drawn as a button.
	button uint8
	// inBlockquote and inParagraph include the element itself.
	inBlockquote, inParagraph bool
}

func (e *element) hides() bool { return e.removed || e.invisible || e.tiny || e.faint }

func (r *renderer) top() *element { return &r.stack[len(r.stack)-1] }

// child returns the element that a start tag with style st opens within e.
func (e *element) child(tag atom.Atom, st, unsure style) element {
	inherit := func(t trait, inherited bool) bool { return st.has(t) || inherited && st.declared&t == 0 }
	c := element{
		tag:          tag,
		gap:          gapAround(tag),
		color:        e.color,
		background:   e.background,
		removed:      e.removed || st.removes(),
		invisible:    inherit(invisible, e.invisible),
		tiny:         inherit(tiny, e.tiny && unsure.declared&tiny == 0),
		preformatted: inherit(preformatted, e.preformatted),
		emphasis:     st.on&(bold|large|spaced|monospace) != 0,
		button:       max(e.button, 1) - 1,
		inBlockquote: e.inBlockquote || tag == atom.Blockquote,
		inParagraph:  tag == atom.P || e.inParagraph && !isCell(tag),
	}
	if st.has(hasColor) {
		c.color = st.color
	}
	if st.has(hasBackground) {
		c.background = st.background
	}
	// A rule that we cannot apply beats what is only inherited, and an
	// important one beats anything.
	sure := (unsure.declared&^st.on|unsure.important&^st.important)&(hasColor|hasBackground) == 0
	c.faint = sure && c.color.vanishesOn(c.background)
	switch {
	case st.has(block):
		c.gap = max(c.gap, gapLine)
	case st.has(inline) && c.gap >= gapLine:
		c.gap = gapSpace
	}
	return c
}

func (r *renderer) open(tag atom.Atom, st style, a *attributes) {
	if len(r.stack) > maxNesting {
		// The top one stays if it is what hides the text that follows.
		if r.top().hides() {
			return
		}
		r.closeFrom(maxNesting)
	}
	parent := r.top()
	e := parent.child(tag, st, r.sheet.unsure)
	e.quote = tag == atom.Blockquote || a.wrapsQuote()
	if tag == atom.P && string(a.class) == "msonormal" {
		e.gap = gapLine // Outlook's paragraphs are lines
	}
	if a.button || tag == atom.Button || e.background != parent.background && e.background != white && tag != atom.Body {
		e.button = 2
	}
	switch tag {
	case atom.A:
		r.link, r.linkHasImage = Link{URL: linkTarget(a.href)}, false
		r.link.Button = e.button > 0 || st.has(padded|inline)
		e.link = r.link.URL != ""
	case atom.Button:
		r.link.Button = true
	}
	r.separate(&e)
	r.stack = append(r.stack, e)
}

// separate sets e apart from the text before or after it.
func (r *renderer) separate(e *element) {
	if !e.removed {
		r.visible.widen(e.gap)
	}
	r.hidden.widen(min(e.gap, gapSpace))
}

// closeFrom closes the elements from that depth up.
func (r *renderer) closeFrom(depth int) {
	for len(r.stack) > depth {
		r.endLink(len(r.stack) - 1)
		e, span := r.top(), r.span(len(r.stack)-1)
		r.stack = r.stack[:len(r.stack)-1]
		r.started = min(r.started, len(r.stack))
		if span.Start < span.End {
			r.record(e, span)
		}
		r.separate(e)
	}
}

// span returns the visible text so far of the element at that depth.
func (r *renderer) span(depth int) Span {
	if end := len(r.visible.text); depth >= r.started {
		return Span{end, end}
	}
	return Span{r.stack[depth].start, len(r.visible.text)}
}

// endLink records the open link, if the element at that depth began it.
func (r *renderer) endLink(depth int) {
	e := &r.stack[depth]
	if !e.link {
		return
	}
	if span := r.span(depth); span.Start < span.End || r.linkHasImage && !e.invisible {
		r.link.Start, r.link.End = span.Start, span.End
		r.page.Links = append(r.page.Links, r.link)
	}
	e.link, r.link = false, Link{}
}

// record notes the span of an element that has just been closed.
func (r *renderer) record(e *element, span Span) {
	p := &r.page
	if e.emphasis && len(p.Emphasis) < maxSpans {
		p.Emphasis = append(p.Emphasis, span)
	}
	if isCell(e.tag) && len(p.Cells) < maxSpans {
		p.Cells = append(p.Cells, span)
	}
	if e.quote {
		p.Quotes = append(p.Quotes, span)
	}
	if e.inBlockquote && !r.top().inBlockquote {
		p.blockquotes = append(p.blockquotes, span)
	}
}

func (r *renderer) endTag(tag atom.Atom) {
	switch tag {
	case atom.Br:
		r.void(tag, nil)
	case atom.Body, atom.Html, atom.Table:
		r.closeNearest(tag)
	default:
		// A stray end tag never reaches out of its table.
		r.closeNearest(tag, atom.Table)
	}
}

// closeImplied closes the elements whose end tags a start tag makes needless.
func (r *renderer) closeImplied(tag atom.Atom) {
	// A link around the new block outlives the paragraph in a browser.
	if r.top().inParagraph && r.link.URL == "" && gapAround(tag) >= gapLine && tag != atom.Table && tag != atom.Tr {
		r.closeNearest(atom.P, atom.Td, atom.Th)
	}
	switch tag {
	case atom.Td, atom.Th:
		r.closeNearest(tag, atom.Tr, atom.Table)
	case atom.Tr:
		r.closeNearest(tag, atom.Table)
	case atom.Li, atom.Dt, atom.Dd, atom.Option:
		r.closeNearest(tag, atom.Ul, atom.Ol, atom.Dl, atom.Table)
	case atom.A:
		// Links do not nest, but what is open within the first stays open.
		for depth := len(r.stack) - 1; r.link.URL != "" && depth > 0; depth-- {
			r.endLink(depth)
		}
	}
}

// closeNearest closes the innermost open element of tag's kind, unless a barrier lies inside it.
func (r *renderer) closeNearest(tag atom.Atom, barriers ...atom.Atom) {
	cell, heading := isCell(tag), isHeading(tag)
	for depth := len(r.stack) - 1; depth > 0; depth-- {
		switch t := r.stack[depth].tag; {
		case t == tag, cell && isCell(t), heading && isHeading(t):
			r.closeFrom(depth)
			return
		case slices.Contains(barriers, t):
			return
		}
	}
}
