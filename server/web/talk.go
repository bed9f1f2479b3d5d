package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
)

const (
	listedConversations = 30
	previewBytes        = 200
	maxIndented         = 16 << 10 // deep JSON grows a hundredfold when it is indented
)

// A talk is a parley's conversations, with one of them open or a new one to begin.
type talk struct {
	openParley
	List parley.Conversations
	Open *parley.History
}

// Recipients returns whom the composer may write to: the others in the open
// conversation, or else anyone within reach.
func (t talk) Recipients() []parley.Member {
	return slices.DeleteFunc(t.Active(), func(m parley.Member) bool {
		if t.Open != nil {
			return m.ID == t.You.ID || !slices.Contains(t.Open.Participants, m.ID)
		}
		return m.ID == t.You.ID || !m.Reachable
	})
}

// Supervised names the recipients whose messages wait for approval.
func (t talk) Supervised() (bots []string) {
	for _, m := range t.Recipients() {
		if m.ReplyMode == parley.ReplyApprove {
			bots = append(bots, m.ID)
		}
	}
	return bots
}

func (s *site) talkPage(r *request) (_ view, err error) {
	var t talk
	if t.openParley, err = s.openParley(r); err != nil {
		return view{}, err
	}
	name, key := t.Parley.Name, r.PathValue("conversation")
	t.List, err = s.Parleys.Conversations(r.by, name, t.Owned(), parley.Page{Limit: listedConversations, Cursor: r.query("cursor")})
	if err != nil && !errors.Is(err, parley.ErrMissingPermission) { // one who may not read may still write
		return view{}, err
	}
	if key == "" {
		return t.view("talk", t), nil
	}
	history, err := s.Parleys.History(r.by, name, key, parley.Page{Cursor: r.query("before")})
	if err != nil {
		return view{}, err
	}
	t.Open = &history
	s.markRead(r, t)
	return t.view("talk", t), nil
}

// markRead spares the writer when the list shows that there is nothing to mark.
func (s *site) markRead(r *request, t talk) {
	list := t.List.Conversations
	if i := slices.IndexFunc(list, func(c parley.Conversation) bool { return c.ConvKey == t.Open.ConvKey }); i >= 0 {
		if !list[i].Unread {
			return
		}
		list[i].Unread = false
	}
	_ = s.Parleys.MarkRead(r.by, t.Parley.Name, t.Open.ConvKey) // a full disk must not keep anyone from reading
}

func (s *site) say(r *request) error {
	text := strings.ReplaceAll(r.form.Get("text"), "\r\n", "\n")
	switch {
	case len(r.form["to"]) == 0:
		return refusal.Invalid("Choose whom to write to.")
	case strings.TrimSpace(text) == "":
		return refusal.Invalid("The message is empty.")
	}
	receipt, err := s.Parleys.Send(r.by, r.PathValue("parley"), parley.Draft{To: r.form["to"], Body: parley.Text(text)})
	r.next = "/parleys/" + r.PathValue("parley") + "/c/" + receipt.ConvKey
	return err
}

// A saying is a message's body as people read it.
type saying struct {
	Text string
	Data bool // it is JSON, and not a plain text
}

// said returns the text of a body that holds nothing else. Any other is shown
// whole, so that nobody approves what they have not seen.
func said(body json.RawMessage) saying {
	if text, ok := onlyText(body); ok {
		return saying{Text: text}
	}
	var indented bytes.Buffer
	if len(body) > maxIndented || json.Indent(&indented, body, "", "  ") != nil || indented.Len() > maxIndented {
		return saying{string(body), true}
	}
	return saying{indented.String(), true}
}

// onlyText reads {"text": "…"} token by token, since a map would hide a repeated key.
func onlyText(body json.RawMessage) (text string, ok bool) {
	var tokens [4]json.Token
	decoder := json.NewDecoder(bytes.NewReader(body))
	for i := range tokens {
		tokens[i], _ = decoder.Token() // nil past the end
	}
	text, ok = tokens[2].(string)
	return text, ok && tokens[0] == json.Delim('{') && tokens[1] == "text" && tokens[3] == json.Delim('}')
}

// Preview returns enough of it to fill a line.
func (s saying) Preview() string {
	text, _ := excerpt(s.Text, previewBytes)
	return text
}

// Others names a conversation after those in it besides the reader.
func (sc *screen) Others(participants []string) []string {
	return slices.DeleteFunc(slices.Clone(participants), func(address string) bool { return address == sc.Me.Subject() })
}
