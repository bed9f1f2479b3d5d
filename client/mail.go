package client

import "time"

// A Summary is a mail as lists show it.
type Summary struct {
	ID              string    `json:"id"`
	InboxID         string    `json:"inbox_id"`
	ThreadID        string    `json:"thread_id"`
	From            string    `json:"from,omitempty"`
	FromName        string    `json:"from_name,omitempty"`
	To              []string  `json:"to"`
	Subject         string    `json:"subject,omitempty"`
	Snippet         string    `json:"snippet"`
	ReceivedAt      time.Time `json:"received_at"`
	Size            int64     `json:"size"`
	AttachmentCount int       `json:"attachment_count"`
	Unread          bool      `json:"unread"`
	ReturnedBefore  bool      `json:"returned_before"`    // by an earlier wait or read
	SenderTrust     string    `json:"sender_trust"`       // aligned_pass, dkim_pass or unauthenticated
	InjectionRisk   string    `json:"injection_risk"`     // low, medium or high; low does not mean safe
	Trust           string    `json:"trust"`              // always untrusted
	Delivery        *Delivery `json:"delivery,omitempty"` // only on mail that the inbox sent
}

// Arrived is a mail as a wait returns it.
type Arrived struct {
	Summary
	Text      string    `json:"text"` // what a person would see
	Extracted Extracted `json:"extracted"`
}

// Code returns the mail's one-time code, ready to type, or "" if it has none.
func (a Arrived) Code() string {
	if a.Extracted.OTP == nil {
		return ""
	}
	return a.Extracted.OTP.Value
}

// Link returns the link that the mail asks its reader to open, or "" if it has none.
func (a Arrived) Link() string {
	if a.Extracted.PrimaryLink == nil {
		return ""
	}
	return a.Extracted.PrimaryLink.URL
}

// A Mail is a whole email message.
type Mail struct {
	Arrived
	Cc          []string     `json:"cc"`
	ReplyTo     []string     `json:"reply_to"`
	Date        time.Time    `json:"date,omitzero"` // as the sender gives it
	MessageID   string       `json:"message_id,omitempty"`
	Envelope    Envelope     `json:"envelope"`
	ReplyText   string       `json:"reply_text"` // Text without quoted history
	Attachments []Attachment `json:"attachments"`
	Auth        Auth         `json:"auth"`
	Safety      Safety       `json:"safety"`
	Automated   bool         `json:"automated"`
	Warnings    []string     `json:"warnings"`
	HTML        string       `json:"html,omitempty"`   // with IncludeHTML; not safe to show
	Headers     []Header     `json:"headers,omitzero"` // with IncludeHeaders
}

// Extracted is the codes and links in a mail.
type Extracted struct {
	OTP           *OTP         `json:"otp"`
	OTPCandidates []Candidate  `json:"otp_candidates"` // best first
	PrimaryLink   *PrimaryLink `json:"primary_link"`
	Links         []Link       `json:"links"`
}

// An OTP is a one-time code.
type OTP struct {
	Code       string  `json:"code"`  // as written: "482 913"
	Value      string  `json:"value"` // ready to type: "482913"
	Confidence float64 `json:"confidence"`
}

// A Candidate may be a code.
type Candidate struct {
	Value string `json:"value"`
}

// A PrimaryLink is the link that a mail asks its reader to open.
type PrimaryLink struct {
	URL  string `json:"url"`
	Kind string `json:"kind"` // verify, login, reset or invite
	Host string `json:"host"`
}

// A Link is any link in a mail.
type Link struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// Envelope is what the SMTP conversation said about a mail.
type Envelope struct {
	From     string `json:"from"`
	To       string `json:"to"` // this inbox's recipient alone, tag included
	Helo     string `json:"helo"`
	RemoteIP string `json:"remote_ip"`
	TLS      bool   `json:"tls"`
}

// An Attachment describes a file in a mail.
type Attachment struct {
	ID          string `json:"id"`
	Filename    string `json:"filename,omitempty"` // the sender's choice: never use it as a path
	ContentType string `json:"content_type"`
	Size        int    `json:"size"`
	SHA256      string `json:"sha256"`
	ContentID   string `json:"content_id,omitempty"`
	Inline      bool   `json:"inline"`
}

// Auth is the outcome of each check of the sender, such as pass, fail or none.
type Auth struct {
	SPF   string `json:"spf"`
	DKIM  string `json:"dkim"`
	DMARC string `json:"dmarc"`
}

// Safety tells whether a mail seems to be aimed at a model, and why.
type Safety struct {
	InjectionRisk string   `json:"injection_risk"`
	Reasons       []string `json:"reasons"`
}

// A Header is one header field of a mail.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
