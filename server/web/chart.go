package web

import "example.com/cubby/server/lifecycle"

// A chart is drawn in units of its own: ten for each day, and a hundred high.
const (
	dayWidth    = 10
	chartHeight = 100
)

// A chart is one figure for each of the last days.
type chart struct {
	Title       string
	Total, Peak int
	Width       int
	Bars        []bar
}

type bar struct {
	Day          string
	Value        int
	X, Y, Height int
}

func newChart(title string, days []lifecycle.DayTraffic, figure func(lifecycle.DayTraffic) int) chart {
	c := chart{Title: title, Width: len(days) * dayWidth}
	for _, d := range days {
		c.Total, c.Peak = c.Total+figure(d), max(c.Peak, figure(d))
	}
	for i, d := range days {
		b := bar{Day: d.Day.Time().Format("2 Jan"), Value: figure(d), X: i*dayWidth + 1}
		if b.Value > 0 {
			b.Height = max(1, b.Value*chartHeight/c.Peak)
		}
		b.Y = chartHeight - b.Height
		c.Bars = append(c.Bars, b)
	}
	return c
}
