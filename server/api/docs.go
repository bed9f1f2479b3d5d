package api

import (
	"bytes"
	"embed"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"text/template"

	"example.com/cubby/config"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
)

const plainText = "text/plain; charset=utf-8"

//go:embed docs
var docs embed.FS

// mountDocs adds the pages by which an instance documents itself.
func (a *API) mountDocs(routes []route) {
	pages := sync.OnceValues(func() (*template.Template, error) { return template.ParseFS(docs, "docs/*") })
	page := func(name, replacement string) func() ([]byte, error) {
		return func() ([]byte, error) {
			if replacement != "" {
				return os.ReadFile(replacement)
			}
			t, err := pages()
			if err != nil {
				return nil, err
			}
			var b bytes.Buffer
			err = t.ExecuteTemplate(&b, name, a.Config)
			return b.Bytes(), err
		}
	}
	a.serveDoc("/llms.txt", plainText, sync.OnceValues(page("llms.txt", "")))
	a.serveDoc("/terms", plainText, page("terms.txt", a.Config.Pages.TermsFile))
	a.serveDoc("/privacy", plainText, page("privacy.txt", a.Config.Pages.PrivacyFile))
	a.serveDoc("/openapi.json", edge.JSON, sync.OnceValues(func() ([]byte, error) { return a.describe(routes) }))
	a.serveDoc("/errors", plainText, func() ([]byte, error) { return errorPages(a.Config, refusal.Catalogue()...), nil })
	a.edge.Handle(http.MethodGet, "/errors/{code}", a.errorPage)
}

func (a *API) serveDoc(path, contentType string, content func() ([]byte, error)) {
	a.edge.Handle(http.MethodGet, path, func(w http.ResponseWriter, r *http.Request) {
		body, err := content()
		if err != nil {
			a.edge.Refuse(w, r, err)
			return
		}
		edge.Write(w, http.StatusOK, contentType, body)
	})
}

func (a *API) errorPage(w http.ResponseWriter, r *http.Request) {
	code, markdown := strings.CutSuffix(r.PathValue("code"), ".md")
	switch e := refusal.Lookup(code); {
	case e == nil:
		a.edge.Refuse(w, r, refusal.NotFound.Saying("There is no such error code.").Fixing("%s/errors lists them.", a.Config.PublicURL))
	case markdown:
		edge.Write(w, http.StatusOK, "text/markdown; charset=utf-8", errorPages(a.Config, e))
	default:
		edge.Write(w, http.StatusOK, plainText, errorPages(a.Config, e))
	}
}

func errorPages(cfg *config.Config, list ...*refusal.Error) (page []byte) {
	for _, e := range list {
		page = fmt.Appendf(page, "# %s\n\nHTTP %d. %s\n\nWhat to do: %s\n\n", e.Code, e.Status, e.Message, e.Fix)
	}
	return fmt.Appendf(page, "The message and fix in an answer are often more exact. The guide: %s/llms.txt\n", cfg.PublicURL)
}
