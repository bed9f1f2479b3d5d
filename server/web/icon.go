package web

import (
	"fmt"
	"html/template"
)

// icons are paths on a grid of 24 by 24, to be drawn as lines.
var icons = map[string]string{
	"alert":    "M12 3.5 21.5 20h-19zM12 10v4.5M12 17.2v.1",
	"back":     "M14.5 6l-6 6 6 6",
	"bot":      "M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 8V4M10.5 4h3M9 13v2M15 13v2",
	"chat":     "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
	"check":    "M5 12.5l4.5 4.5L19 7",
	"clip":     "M17 8v8a5 5 0 0 1-10 0V6.5a3.3 3.3 0 0 1 6.6 0V16a1.6 1.6 0 0 1-3.2 0V8",
	"copy":     "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
	"download": "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
	"exit":     "M10 4H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M10 12h10M16 8l4 4-4 4",
	"hash":     "M10 4 8 20M16 4l-2 16M5 9h15M4 15h15",
	"home":     "M4 10.5 12 3.5l8 7V19a1 1 0 0 1-1 1h-4v-6H9v6H5a1 1 0 0 1-1-1z",
	"inbox":    "M3 13l3-8h12l3 8v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1zM3 13h5l1.5 2.5h5L16 13h5",
	"key":      "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3 20 4M16.5 7.5l3 3",
	"loop":     "M4 11V10a4 4 0 0 1 4-4h12M17 3l3 3-3 3M20 13v1a4 4 0 0 1-4 4H4M7 15l-3 3 3 3",
	"mail":     "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM3.5 8l8.5 5.5L20.5 8",
	"more":     "M5 12h1M11.5 12h1M18 12h1",
	"pause":    "M9 5v14M15 5v14",
	"plus":     "M12 5v14M5 12h14",
	"screen":   "M5 4h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM12 16v4M8 20h8",
	"search":   "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
	"send":     "M20.5 3.5 3.5 10l7 3.5 3.5 7zM10.5 13.5l10-10",
	"shield":   "M12 3l7.5 3v6c0 4-3 7.5-7.5 9-4.5-1.5-7.5-5-7.5-9V6zM9 12l2.2 2.2L15 10",
	"sliders":  "M4 7h9M19 7h1M4 17h1M11 17h9M16 4.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 14.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
	"trash":    "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
}

func icon(name string) (template.HTML, error) {
	path, ok := icons[name]
	if !ok {
		return "", fmt.Errorf("there is no icon %q", name)
	}
	return template.HTML(`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="` + path + `"/></svg>`), nil
}
