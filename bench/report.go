package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// A figure is one contender's result.
type figure struct {
	name  string
	value float64
}

// A ratio says how many times better than a peer Cubby did.
type ratio struct {
	work, peer string
	times      float64
}

// A unit says how figures are written, and which way is better.
type unit struct {
	suffix       string
	moreIsBetter bool
}

var (
	perSecond = unit{"/s", true}
	inMS      = unit{" ms", false}
	inMB      = unit{" MB", false}
	inKB      = unit{" KB", false}
)

func (u unit) format(v float64) string {
	if v >= 1e6 {
		return fmt.Sprintf("%.1f M%s", v/1e6, u.suffix)
	}
	decimals := min(2, max(0, 2-int(math.Log10(v))))
	return fmt.Sprintf("%.*f%s", decimals, v, u.suffix)
}

// report prints a row. The first figure is Cubby's.
func (l *lab) report(work string, u unit, figures ...figure) {
	var others []string
	for _, f := range figures[1:] {
		times := f.value / figures[0].value
		if u.moreIsBetter {
			times = 1 / times
		}
		others = append(others, fmt.Sprintf("%s %s (**%.2f×**)", f.name, u.format(f.value), times))
		if !strings.HasPrefix(f.name, "Cubby") {
			l.ratios = append(l.ratios, ratio{work, f.name, times})
		}
	}
	fmt.Printf("| %s | %s | %s |\n", work, u.format(figures[0].value), strings.Join(others, ", "))
}

// note prints a figure of Cubby's that is compared with nothing.
func (l *lab) note(work string, u unit, value float64) { l.report(work, u, figure{value: value}) }

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }

// drawChart draws each ratio as a bar on a logarithmic scale, from the line where the two are level.
func drawChart(ratios []ratio) []byte {
	const left, top, row, perDouble = 440.0, 44, 20, 48.0
	x := func(times float64) float64 { return left + perDouble*math.Log2(min(max(times, 0.5), 128)) }
	height := top + row*len(ratios) + 12
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 %d" font-family="sans-serif" font-size="12">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/><text x="%g" y="16" font-weight="bold">Cubby, as a multiple of each peer</text>`+"\n", height, left)
	for times := 1.0; times <= 128; times *= 2 {
		svg = fmt.Appendf(svg, `<path d="M%g %dV%d" stroke="#ddd"/><text x="%[1]g" y="%[2]d" dy="-4" text-anchor="middle" fill="#666">%[4]g×</text>`+"\n",
			x(times), top-4, height-8, times)
	}
	for i, r := range ratios {
		y, colour := top+row*i, "#2f6f5e"
		if r.times < 1 {
			colour = "#b4532a"
		}
		label := ""
		if i == 0 || ratios[i-1].work != r.work {
			label = html.EscapeString(r.work)
		}
		svg = fmt.Appendf(svg, `<text x="8" y="%d">%s</text><text x="%g" y="%[1]d" text-anchor="end" fill="#666">%[4]s</text>`,
			y+12, label, left-perDouble-6, html.EscapeString(r.peer))
		svg = fmt.Appendf(svg, `<path d="M%g %dH%.1f" stroke="%s" stroke-width="13"/><text x="%.1f" y="%d">%.1f×</text>`+"\n",
			left, y+8, x(r.times), colour, max(left, x(r.times))+5, y+12, r.times)
	}
	return append(svg, "</svg>\n"...)
}
