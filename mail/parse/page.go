package parse

import (
	"strings"
)

// Page is an HTML body as a person sees it.
type Page struct {
	// Text is the visible text, without links' targets. Blocks are on lines of
	// their own, and a tab separates the cells of a row.
	Text string
	// Links are the visible links, in order.
	Links []Link
	// Emphasis is what stands out: bold, large, headings, monospace, spaced letters.
	Emphasis []Span
	// Cells are the table cells that have text.
	Cells []Span
	// Quotes are block quotes, and what mail clients mark as an earlier mail.
	Quotes []Span
	// Hidden is the text that styles or attributes keep from view.
	Hidden string
	// Notes is what the markup says to programs: comments and images' descriptions.
	Notes string

	// blockquotes are the outermost <blockquote> elements.
	blockquotes []Span
}

// Span is the bytes [Start, End) of a Page's Text. Spans may nest; in a list
// they are ordered by Start, the outer one first.
type Span struct{ Start, End int }

// Link is a link on a Page. One that shows only an image has Start equal to
// End, and the image's description as its Text.
type Link struct {
	URL, Text  string
	Start, End int
	// Button reports that the link is drawn as a button.
	Button bool
}

// plain returns the page as the text of a mail.
func (p *Page) plain() string {
	var out strings.Builder
	out.Grow(len(p.Text) + 64*len(p.Links))
	done, quotes := 0, p.blockquotes
	// copyTo copies Text up to end, and marks each line that begins in a quote.
	copyTo := func(end int) {
		for line := range strings.Lines(p.Text[done:end]) {
			for len(quotes) > 0 && quotes[0].End <= done {
				quotes = quotes[1:]
			}
			if len(quotes) > 0 && quotes[0].Start <= done && (done == 0 || p.Text[done-1] == '\n') {
				out.WriteString("> ")
			}
			out.WriteString(line)
			done += len(line)
		}
	}
	for _, link := range p.Links {
		if !link.addsTarget() {
			continue
		}
		copyTo(max(done, link.End))
		if link.Start == link.End {
			if out.Len() > 0 {
				out.WriteByte('\n')
			}
			out.WriteString(link.Text)
		}
		if link.Text != "" {
			out.WriteByte(' ')
		}
		out.WriteString("<" + link.URL + ">")
		if link.End == 0 && p.Text != "" {
			out.WriteByte('\n')
		}
	}
	copyTo(len(p.Text))
	return out.String()
}

// addsTarget reports whether the target tells a reader more than the text does.
func (l Link) addsTarget() bool {
	return l.Text != l.URL && "mailto:"+l.Text != l.URL
}
