package cli

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"example.com/cubby/client"
	"example.com/cubby/internal/plainjson"
)

// print writes v as one JSON document under --json, and otherwise calls plain.
// Neither way lets a stranger's text steer the terminal.
func (e *env) print(v any, plain func(w io.Writer)) error {
	if !e.json {
		var b strings.Builder
		plain(&b)
		_, err := io.WriteString(e.out, printable(b.String()))
		return err
	}
	doc, err := jsonLine(v)
	if err == nil {
		_, err = io.WriteString(e.out, doc)
	}
	return err
}

func jsonLine(v any) (string, error) {
	line, err := plainjson.Line(v)
	return escapeSteering(string(line)), err
}

// printLine is [env.print] for a plain form of one line.
func (e *env) printLine(v any, format string, args ...any) error {
	return e.print(v, func(w io.Writer) { fmt.Fprintln(w, oneLine(fmt.Sprintf(format, args...))) })
}

// note writes a line to standard error, which keeps it out of $(…) and pipes.
func (e *env) note(format string, args ...any) {
	fmt.Fprintln(e.err, printable(fmt.Sprintf(format, args...)))
}

// aside is [env.note] for what the JSON form says by itself.
func (e *env) aside(format string, args ...any) {
	if !e.json {
		e.note(format, args...)
	}
}

func (e *env) noteMore(p client.Paging) {
	if p.HasMore {
		e.aside("For more, add --cursor %s", p.NextCursor)
	}
}

// A problem is a refusal as the server writes it.
type problem struct {
	*client.Error
	Again string `json:"error"` // the message, under the name that bots' clients read
}

// report tells why a command failed. Under --json, a refusal by the server is also the command's output.
func (e *env) report(err error) {
	refused, isRefusal := errors.AsType[*client.Error](err)
	failed, inTransit := errors.AsType[*url.Error](err)
	switch {
	case isRefusal:
		e.note("cubby: %s", e.explainRefusal(refused))
		_ = e.print(problem{refused, refused.Message}, func(io.Writer) {}) // the exit code says the same
	case e.ctx.Err() != nil && errors.Is(err, e.ctx.Err()):
		e.note("cubby: interrupted")
	case inTransit && e.called != nil:
		e.note("cubby: cannot reach %s: %v\n%s", e.called.URL, failed.Err, e.called.adviseOnServer())
	default:
		e.note("cubby: %v", err)
	}
}

func (e *env) explainRefusal(r *client.Error) string {
	text, fix := oneLine(r.Message), oneLine(r.Fix)
	if r.Code != "" {
		text += " (" + oneLine(r.Code) + ")"
	}
	if r.Code == "unauthorized" && e.called != nil && e.called.advice != "" {
		fix = e.called.advice
	}
	if len(r.IDs) > 0 {
		text += "\nAt fault: " + oneLine(strings.Join(r.IDs, ", "))
	}
	text += "\n" + fix
	if r.Suggestion != "" {
		text += "\nSuggestion: " + oneLine(r.Suggestion)
	}
	if r.RetryAfter > 0 {
		text += fmt.Sprintf("\nThe limit lasts for another %s.", time.Duration(r.RetryAfter)*time.Second)
	}
	return text
}

// steers reports whether r can make a terminal do more than show text: the C0
// and C1 controls, and the characters that reorder a line.
func steers(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return -1
		}
		return r
	}, text)
}

// escapeSteering is [printable] for JSON, where nothing need be lost.
func escapeSteering(doc string) string {
	var b strings.Builder
	for _, r := range doc {
		if steers(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine keeps text from posing as a further line or column.
func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// A grid is text in aligned columns.
type grid [][]string

func (g *grid) add(cells ...string) { *g = append(*g, cells) }

// field adds a labelled value, unless it is empty.
func (g *grid) field(label, value string) {
	if value != "" {
		g.add(label+":", value)
	}
}

func (g grid) write(w io.Writer) {
	tw := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range g {
		for i := range row {
			row[i] = oneLine(row[i])
		}
		fmt.Fprintln(tw, strings.Join(row, "\t"))
	}
	_ = tw.Flush() // w is the buffer of print
}

// localTime writes a time for people, and the zero time as nothing.
func localTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}

// list writes a grid whose first row is its heading, or says that it has no other.
func (e *env) list(w io.Writer, g grid, none string) {
	if len(g) == 1 {
		e.note("%s", none)
	} else {
		g.write(w)
	}
}
