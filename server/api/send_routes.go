package api

import (
	"math"
	"net/http"

	"example.com/cubby/mail"
)

func (a *API) sendRoutes() []route {
	limit := 2 * a.Config.SMTP.MaxMessageMB.Bytes()
	if limit == 0 {
		limit = math.MaxInt32 // bbolt holds no larger value
	}
	return section("Sending", []route{
		on("POST /v1/inboxes/{inbox}/email-human", everyone, "Sends a mail to the account's owner.", a.emailHuman),
		on("POST /v1/threads/{id}/reply", everyone, "Answers the proven sender of the last mail that the thread received.", a.replyToMail),
		on("POST /v1/inboxes/{inbox}/messages", everyone, "Sends a mail to anyone; needs the send_scope any.", a.sendMail),
	}, status(http.StatusAccepted), maxBody(limit))
}

func (a *API) emailHuman(c *call, req mail.HumanRequest) (mail.Queued, error) {
	return a.Mail.EmailHuman(c.by, c.param("inbox"), req)
}

func (a *API) replyToMail(c *call, req mail.ReplyRequest) (mail.Queued, error) {
	return a.Mail.Reply(c.by, c.param("id"), req)
}

func (a *API) sendMail(c *call, req mail.SendRequest) (mail.Queued, error) {
	return a.Mail.Send(c.by, c.param("inbox"), req)
}
