package web

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"golang.org/x/net/html"

	"example.com/cubby/mail/parse"
	"example.com/cubby/server/edge"
)

// framePolicy holds even if the frame's address is opened by itself. The
// document has no origin, runs nothing and fetches nothing, whatever the
// sanitiser may have missed. A link opens in a new tab.
const framePolicy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; " +
	"frame-ancestors 'self'; sandbox allow-popups allow-popups-to-escape-sandbox"

const frameHead = `<!doctype html><meta charset="utf-8"><title>Mail</title><base target="_blank">` +
	`<style>body{margin:20px;font:15px/1.5 system-ui,sans-serif;color:#1b1c20;overflow-wrap:break-word}img{max-width:100%}</style>`

// spareImageBytes is how much a frame's images may weigh beyond twice its
// mail's size. One image can be named any number of times.
const spareImageBytes = 4 << 20

var (
	imageType = regexp.MustCompile(`^image/[a-z0-9.+-]+$`)
	imageData = regexp.MustCompile(`^(?i)data:image/`)
	cssURL    = regexp.MustCompile(`(?i)url\(\s*["']?([^"')]*)["']?\s*\)`)
)

// mailPolicy keeps what lays a mail out.
var mailPolicy = sync.OnceValue(func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	elements := strings.Fields(`a abbr address article aside b bdi bdo big blockquote body br caption center cite code col colgroup
		dd del details div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i img ins kbd li main mark nav ol p pre
		q s samp section small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr`)
	p.AllowNoAttrs().OnElements(elements...)
	p.AllowAttrs(strings.Fields(`align alt bgcolor border cellpadding cellspacing class color colspan dir face height hidden hspace
		id lang nowrap role rowspan size span start style title type valign vspace width`)...).OnElements(elements...)
	p.AllowAttrs("href").Matching(regexp.MustCompile(`^(?i)\s*(https?://|mailto:|tel:)`)).OnElements("a")
	p.AllowAttrs("src").Matching(imageData).OnElements("img")
	p.AllowAttrs("background").Matching(imageData).OnElements("body", "table", "td", "th")
	return p
})

// mailFrame serves a mail's HTML for the frame on its page.
func (s *site) mailFrame(r *request) (view, error) {
	raw, err := s.Mail.Raw(r.by, r.PathValue("id"))
	if err != nil {
		return view{}, err
	}
	h := r.w.Header()
	h.Set("Content-Security-Policy", framePolicy)
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-DNS-Prefetch-Control", "off")
	edge.Write(r.w, http.StatusOK, htmlType, []byte(frameDocument(parse.Mail(raw), 2*len(raw)+spareImageBytes)))
	return view{}, nil
}

// frameDocument returns m's HTML made safe, with up to budget bytes of its own images in place.
func frameDocument(m *parse.Message, budget int) string {
	images := inliner{parts: map[string]parse.Attachment{}, made: map[string]string{}, budget: budget}
	for _, a := range m.Attachments {
		if a.ContentID != "" {
			images.parts[strings.ToLower(a.ContentID)] = a
		}
	}
	body, sheets := images.rewrite(m.HTML)

	doc := []string{frameHead}
	for _, css := range sheets { // the sanitiser keeps these only if it may keep scripts too
		doc = append(doc, "<style>", strings.ReplaceAll(css, "</", `<\/`), "</style>")
	}
	return strings.Join(append(doc, mailPolicy().Sanitize(body)), "")
}

// An inliner turns the addresses of a mail's own images into data URLs, since
// a sandboxed frame has no cookie to fetch them with, and blanks all others.
type inliner struct {
	parts  map[string]parse.Attachment // by Content-ID
	made   map[string]string
	budget int
}

// rewrite returns the document with its images resolved, and apart from it its stylesheets.
func (in *inliner) rewrite(document string) (body string, sheets []string) {
	var out strings.Builder
	z, inStyle := html.NewTokenizer(strings.NewReader(document)), false
	for z.Next() != html.ErrorToken {
		token := z.Token()
		for i, a := range token.Attr {
			switch a.Key {
			case "src", "background":
				token.Attr[i].Val = in.resolve(a.Val)
			case "style":
				token.Attr[i].Val = in.resolveCSS(a.Val)
			}
		}
		if inStyle && token.Type == html.TextToken {
			sheets = append(sheets, in.resolveCSS(token.Data))
		} else {
			out.WriteString(token.String())
		}
		inStyle = token.Type == html.StartTagToken && token.Data == "style"
	}
	return out.String(), sheets
}

func (in *inliner) resolveCSS(css string) string {
	return cssURL.ReplaceAllStringFunc(css, func(ref string) string {
		return `url("` + in.resolve(cssURL.FindStringSubmatch(ref)[1]) + `")`
	})
}

func (in *inliner) resolve(address string) string {
	address = strings.TrimSpace(address)
	if imageData.MatchString(address) {
		return address
	}
	id, ok := strings.CutPrefix(strings.ToLower(address), "cid:")
	if unescaped, err := url.PathUnescape(id); err == nil { // RFC 2392
		id = strings.ToLower(unescaped)
	}
	part, found := in.parts[id]
	if !ok || !found {
		return ""
	}
	if _, ok := in.made[id]; !ok {
		if !imageType.MatchString(part.ContentType) {
			part.ContentType = "image/png" // browsers go by the bytes, and senders mislabel them
		}
		in.made[id] = "data:" + part.ContentType + ";base64," + base64.StdEncoding.EncodeToString(part.Bytes())
	}
	if in.budget -= len(in.made[id]); in.budget < 0 {
		return ""
	}
	return in.made[id]
}
