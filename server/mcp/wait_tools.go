package mcp

import (
	"fmt"
	"slices"
	"sort"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/mail/extract"
	"example.com/cubby/store/feed"
)

// maxWait, in seconds, ends a wait before the minute after which most clients give up.
const maxWait = 45

// holdFor returns how long a tool is to wait. To ask for too long is no error.
func holdFor(seconds *int) (*int, error) {
	if seconds == nil {
		return new(maxWait), nil
	}
	if *seconds < 0 {
		return nil, refusal.Invalid(`"timeout" must be from 0 to %d.`, maxWait)
	}
	return new(min(*seconds, maxWait)), nil
}

type verificationArgs struct {
	inbox
	mail.Filter
	Timeout    *int `json:"timeout,omitempty" jsonschema:"Seconds to hold: 45 by default and at most."`
	Unverified bool `json:"unverified,omitempty" jsonschema:"Also take mail that fails its domain's DMARC, and so may be forged."`
}

type verification struct {
	Status     string          `json:"status"`
	Code       *string         `json:"code"`
	Link       *string         `json:"link"`
	Message    *mail.Summary   `json:"message"`
	NearMisses []mail.NearMiss `json:"near_misses,omitzero"`
	Refusals   []mail.Refusal  `json:"refusals,omitzero"`
	Trust      string          `json:"trust"`
}

func (m *entrance) getVerification(c call, args verificationArgs) (verification, error) {
	timeout, err := holdFor(args.Timeout)
	if err != nil {
		return verification{}, err
	}
	req := mail.WaitRequest{Filter: args.Filter, Timeout: timeout, Require: "otp,link", Unverified: args.Unverified}
	found, err := m.Mail.Wait(c.ctx, c.by, string(args.Inbox), req)
	out := verification{Status: found.Status, NearMisses: found.NearMisses, Refusals: found.Refusals, Trust: feed.Untrusted}
	if len(found.Messages) > 0 {
		newest := found.Messages[0]
		out.Message = &newest.Summary
		if otp := newest.Extracted.OTP; otp != nil {
			out.Code = &otp.Value
		}
		if link := newest.Extracted.PrimaryLink; link != nil {
			out.Link = &link.URL
		}
	}
	return out, err
}

type waitArgs struct {
	inbox
	mail.WaitRequest
	Timeout *int `json:"timeout,omitempty" jsonschema:"Seconds to hold: 45 by default and at most."`
	Extract none `json:"-"` // it has no effect, so a model need not read of it
	Offset  int  `json:"offset,omitempty" jsonschema:"To go on with truncated texts: next_offset. The call then does not wait."`
}

type waited struct {
	mail.WaitResult
	Trust      string   `json:"trust"`
	OmittedIDs []string `json:"omitted_ids,omitempty"` // matched too, and did not fit
	cutMark
}

func (m *entrance) waitForEmail(c call, args waitArgs) (out waited, err error) {
	req := args.WaitRequest
	if req.Timeout, err = holdFor(args.Timeout); err != nil {
		return out, err
	}
	if args.Offset < 0 {
		return out, checkOffset(args.Offset, 0)
	}
	if args.Offset > 0 { // the call before has marked these mails returned and read
		req.Timeout, req.ExcludeReturned, req.Unread = new(0), new(false), nil
	}
	if out.WaitResult, err = m.Mail.Wait(c.ctx, c.by, string(args.Inbox), req); err != nil {
		return out, err
	}
	out.Trust = feed.Untrusted
	for i, arrived := range out.Messages {
		out.Messages[i].Text = skipRunes(arrived.Text, args.Offset)
	}
	return out.shortened(args.Offset), nil
}

// shortened makes the result fit. A wait returns its mail only once, so one
// long text must not push out another mail's code: all texts end at the same
// character, and each mail keeps its code and its primary link.
func (w waited) shortened(offset int) waited {
	if len(w.Messages) == 0 || w.upTo(maxResult).fits(0) {
		return w
	}
	const textRoom = 4000
	w.Messages = slices.Clone(w.Messages)
	for i := range w.Messages {
		w.Messages[i].Extracted.Links = []extract.Link{}
	}
	for n := len(w.Messages); n > 1 && !w.upTo(0).fits(textRoom); n-- {
		w.Messages, w.OmittedIDs = w.Messages[:n-1], slices.Insert(w.OmittedIDs, 0, w.Messages[n-1].ID)
	}
	n := sort.Search(maxResult, func(n int) bool { return !w.upTo(n + 1).fits(2 * markRoom) })
	if n == 0 {
		return w // its headers alone are too long, and are abridged as any result is
	}
	cut := w.upTo(n)
	cut.cutMark = cutMark{Truncated: true, Hint: "The lists of links are left out. read_message gives any of these emails whole."}
	if slices.ContainsFunc(w.Messages, func(a mail.Arrived) bool { return skipRunes(a.Text, n) != "" }) {
		cut.NextOffset = offset + n
		cut.Hint += fmt.Sprintf(" For more of the texts, call again with the same arguments and offset %d.", cut.NextOffset)
	}
	return cut
}

// upTo returns the result with the first n characters of each text.
func (w waited) upTo(n int) waited {
	w.Messages = slices.Clone(w.Messages)
	for i, a := range w.Messages {
		w.Messages[i].Text = a.Text[:len(a.Text)-len(skipRunes(a.Text, n))]
	}
	return w
}

func (w waited) fits(spare int) bool {
	data, err := plainjson.Marshal(w)
	return err == nil && width(data)+spare <= maxResult
}
