package web

import (
	"bytes"
	"embed"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"example.com/cubby/store"
)

//go:embed assets styles templates
var files embed.FS

// An asset is a file that pages link to.
type asset struct {
	contentType string
	body        []byte
	version     string
}

var assets = sync.OnceValue(func() map[string]asset {
	return map[string]asset{
		"app.css":  joinAsset("text/css; charset=utf-8", "styles/*.css"),
		"app.js":   joinAsset("text/javascript; charset=utf-8", "assets/app.js"),
		"icon.svg": joinAsset("image/svg+xml", "assets/icon.svg"),
	}
})

// joinAsset makes one asset of the embedded files that match pattern, which cannot fail to be read.
func joinAsset(contentType, pattern string) asset {
	var body []byte
	names, _ := fs.Glob(files, pattern)
	for _, name := range names {
		part, _ := files.ReadFile(name)
		body = append(body, part...)
	}
	return asset{contentType, body, store.Hash(string(body))[:12]}
}

// assetURL names the asset's version, so that browsers can keep it for good.
func assetURL(name string) string { return "/assets/" + name + "?v=" + assets()[name].version }

func (s *site) serveAsset(w http.ResponseWriter, r *http.Request) {
	a, ok := assets()[r.PathValue("name")]
	if !ok {
		s.edge.NoPage(w, r)
		return
	}
	h := w.Header()
	h.Set("Content-Type", a.contentType)
	h.Set("ETag", `"`+a.version+`"`)
	h.Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == a.version {
		h.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(a.body))
}
