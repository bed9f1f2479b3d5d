package api

import (
	"net/http"
	"slices"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/server/edge"
)

func (a *API) mailRoutes() []route {
	return slices.Concat(
		section("Inboxes", []route{
			on("GET /v1/inboxes", everyone, "Lists the account's inboxes.", a.listInboxes),
			on("POST /v1/inboxes", everyone, "Creates an inbox.", a.createInbox, status(http.StatusCreated)),
			on("GET /v1/inboxes/{inbox}", everyone, "Describes an inbox, named by its id or address.", a.getInbox),
			on("PATCH /v1/inboxes/{inbox}", everyone, "Changes an inbox's name and its lists of senders.", a.configureInbox),
			on("DELETE /v1/inboxes/{inbox}", everyone, "Deletes an inbox and its mail.", a.deleteInbox),
		}),
		section("Mail", []route{
			on("GET /v1/wait", everyone, "Returns as soon as matching mail is in any inbox.", a.waitForMail),
			on("GET /v1/inboxes/{inbox}/wait", everyone, "Returns as soon as matching mail is in the inbox.", a.waitForMail),
			on("GET /v1/messages", everyone, "Lists the mail of all inboxes, newest first.", a.listMail),
			on("GET /v1/inboxes/{inbox}/messages", everyone, "Lists an inbox's mail, newest first.", a.listMail),
			on("GET /v1/messages/{id}", everyone, "Returns a whole mail, and marks it read.", a.readMail),
			on("GET /v1/messages/{id}/raw", everyone, "Returns exactly the bytes that were received.", a.rawMail),
			on("GET /v1/messages/{id}/attachments/{attachment_id}", everyone, "Returns an attachment, decoded.", a.attachment),
			on("PATCH /v1/messages/{id}", everyone, "Marks a mail read or unread.", a.markMail),
			on("DELETE /v1/messages/{id}", everyone, "Deletes a mail.", a.deleteMail),
			on("POST /v1/messages/delete", everyone, "Deletes the mail that matches.", a.deleteMatching),
			on("GET /v1/threads/{id}", everyone, "Returns the mails of a thread, oldest first.", a.thread),
		}),
	)
}

type inboxList struct {
	Inboxes []mail.Inbox `json:"inboxes"`
}

func (a *API) listInboxes(c *call, _ none) (out inboxList, err error) {
	out.Inboxes, err = a.Mail.Inboxes(c.by)
	return out, err
}

func (a *API) createInbox(c *call, req mail.NewInbox) (mail.Inbox, error) {
	return a.Mail.CreateInbox(c.by, req)
}

func (a *API) getInbox(c *call, _ none) (mail.Inbox, error) {
	return a.Mail.Inbox(c.by, c.param("inbox"))
}

func (a *API) configureInbox(c *call, change mail.InboxSettings) (mail.Inbox, error) {
	if edge.HasNull(c.body, "display_name") { // which is how an inbox shows that it has none
		change.DisplayName = new("")
	}
	return a.Mail.ConfigureInbox(c.by, c.param("inbox"), change)
}

func (a *API) deleteInbox(c *call, _ none) (deleted, error) {
	inbox, err := a.Mail.DeleteInbox(c.ctx(), c.by, c.param("inbox"))
	return deleted{true, inbox.ID}, err
}

func (a *API) waitForMail(c *call, req mail.WaitRequest) (mail.WaitResult, error) {
	return a.Mail.Wait(c.ctx(), c.by, c.param("inbox"), req)
}

func (a *API) listMail(c *call, req mail.ListRequest) (mail.Page, error) {
	return a.Mail.List(c.by, c.param("inbox"), req)
}

type readRequest struct {
	Include mail.Text `json:"include,omitempty" jsonschema:"html, headers or html,headers."`
}

func (a *API) readMail(c *call, req readRequest) (mail.Message, error) {
	include, err := mail.ParseInclude(req.Include)
	if err != nil {
		return mail.Message{}, err
	}
	return a.Mail.Read(c.by, c.param("id"), include)
}

func (a *API) rawMail(c *call, _ none) (written, error) {
	raw, err := a.Mail.Raw(c.by, c.param("id"))
	if err == nil {
		edge.Download(c.w, c.param("id")+".eml", "message/rfc822", raw)
	}
	return written{}, err
}

func (a *API) attachment(c *call, _ none) (written, error) {
	file, data, err := a.Mail.Attachment(c.by, c.param("id"), c.param("attachment_id"))
	if err == nil {
		edge.Download(c.w, file.SaveAs(), file.ContentType, data)
	}
	return written{}, err
}

type markRequest struct {
	Unread *bool `json:"unread"`
}

func (a *API) markMail(c *call, req markRequest) (mail.Summary, error) {
	if req.Unread == nil {
		return mail.Summary{}, missing("unread")
	}
	return a.Mail.SetUnread(c.by, c.param("id"), *req.Unread)
}

func (a *API) deleteMail(c *call, _ none) (deleted, error) {
	return deleted{true, c.param("id")}, a.Mail.Delete(c.by, c.param("id"))
}

type deletedCount struct {
	Deleted int `json:"deleted"`
}

func (a *API) deleteMatching(c *call, req mail.DeleteRequest) (out deletedCount, err error) {
	if edge.HasNull(c.body, "unread") {
		return out, refusal.Invalid(`"unread" is null.`).Fixing("Give it a value, or leave it out.")
	}
	out.Deleted, err = a.Mail.DeleteMatching(c.ctx(), c.by, req)
	return out, err
}

type threadRequest struct {
	Cursor mail.Text `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

func (a *API) thread(c *call, req threadRequest) (mail.Thread, error) {
	return a.Mail.Thread(c.by, c.param("id"), req.Cursor)
}
