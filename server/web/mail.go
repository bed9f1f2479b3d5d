package web

import (
	"example.com/cubby/account"
	"example.com/cubby/mail"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

const (
	listRows    = 50
	threadReach = 20
	shownBytes  = 256 << 10 // of a mail's text or source; the download has the rest
)

func (s *site) mailPages() []page {
	return []page{
		{path: "/mail", show: s.allMailPage, actions: []action{s.inviteAction()}},
		{path: "/mail/{id}", show: s.messagePage, actions: []action{
			{name: "mail.delete", do: s.deleteMail, done: "Deleted.", confirm: &question{
				"Delete this mail?", "Neither you nor the agent will be able to read it again.", "Delete",
			}},
		}},
		{path: "/mail/{id}/html", show: s.mailFrame},
		{path: "/mail/{id}/raw", show: s.downloadMail},
		{path: "/mail/{id}/attachments/{attachment}", show: s.downloadAttachment},
	}
}

// A mailList is a page of mail.
type mailList struct {
	Rows   []mail.Row
	Next   string
	topics []string
}

// selection returns what the search form asks for.
func (r *request) selection() mail.Selection {
	return mail.Selection{Inbox: r.query("inbox"), Words: r.query("q"), Sent: r.query("folder") == "sent", Cursor: r.query("cursor"), Limit: listRows}
}

func (s *site) listMail(r *request, accounts []lifecycle.AccountInfo, sel mail.Selection) (list mailList, err error) {
	list.topics = []string{r.by.Topic()}
	for _, a := range accounts {
		sel.Accounts = append(sel.Accounts, a.OrgID)
		list.topics = append(list.topics, mail.Topic(a.OrgID), account.Topic(a.OrgID))
	}
	list.Rows, list.Next, err = s.Mail.Browse(r.by, sel)
	return list, err
}

func (s *site) allMailPage(r *request) (view, error) {
	accounts, err := s.MyAccounts(r.by)
	if err != nil {
		return view{}, err
	}
	sel := r.selection()
	sel.Inbox = "" // an inbox is chosen on its account's page
	list, err := s.listMail(r, accounts, sel)
	return view{template: "all-mail", section: "mail", Title: "Mail", Data: list, Topics: list.topics}, err
}

// A message is a mail as its page shows it.
type message struct {
	mail.Message
	Account   lifecycle.AccountInfo
	Address   string
	Thread    []mail.Row
	MayDelete bool

	Views []string
	View  string // the one of Views that is open, in lower case
	Shown string // the text or the source
	Cut   bool   // there is more of it
}

func (s *site) messagePage(r *request) (_ view, err error) {
	id, m := r.PathValue("id"), message{Views: []string{"Text", "HTML", "Headers", "Source"}}
	row, thread, err := s.Mail.Around(r.by, id, threadReach)
	if err != nil {
		return view{}, err
	}
	m.Address, m.Thread = row.Address, thread
	if m.Message, err = s.Mail.Read(r.by, id, mail.Include{HTML: true, Headers: true}); err != nil {
		return view{}, err
	}
	a, err := s.openAccount(r, row.Account)
	if err != nil {
		return view{}, err
	}
	m.Account, m.MayDelete = a.AccountInfo, a.MayUse()
	v := view{template: "message", section: "mail", Title: subject(m.Summary), Data: &m}
	if m.Delivery != nil && m.Delivery.State == mail.StateQueued || r.isSocket() {
		v.Topics = []string{mail.Topic(row.InboxID)}
	}
	return v, s.openView(r, &m)
}

// HasHTML reports whether the mail came with an HTML part.
func (m *message) HasHTML() bool { return *m.HTML != "" }

func (s *site) openView(r *request, m *message) error {
	switch m.View = r.query("view"); {
	case m.View == "source":
		raw, err := s.Mail.Raw(r.by, m.ID)
		m.Shown, m.Cut = excerpt(string(raw[:min(len(raw), shownBytes+1)]), shownBytes)
		return err
	case m.View == "headers", m.View == "html":
	case m.View == "" && m.HasHTML():
		m.View = "html"
	default:
		m.View = "text"
		m.Shown, m.Cut = excerpt(m.Text, shownBytes)
	}
	return nil
}

func (s *site) deleteMail(r *request) error {
	row, _, err := s.Mail.Around(r.by, r.PathValue("id"), 0)
	if err != nil {
		return err
	}
	r.next = "/accounts/" + row.Account
	return s.Mail.Delete(r.by, row.ID)
}

func (s *site) downloadMail(r *request) (view, error) {
	raw, err := s.Mail.Raw(r.by, r.PathValue("id"))
	if err == nil {
		edge.Download(r.w, r.PathValue("id")+".eml", "message/rfc822", raw)
	}
	return view{}, err
}

func (s *site) downloadAttachment(r *request) (view, error) {
	a, data, err := s.Mail.Attachment(r.by, r.PathValue("id"), r.PathValue("attachment"))
	if err == nil {
		// Under the sender's type, a script or a stylesheet would count as this site's own.
		edge.Download(r.w, a.SaveAs(), "application/octet-stream", data)
	}
	return view{}, err
}
