package mail

import (
	"strings"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/extract"
	"example.com/cubby/store"
)

// staleFor outlasts any code or link.
const staleFor = 30 * clock.Day

// newestReturned has the id of the last mail whose code or link an agent was
// given, for each sender, recipient and kind. A site that sends a new code
// cancels the old one, so any earlier mail is stale.
var newestReturned = store.NewExpiring[string]("mail.returned")

// A requirement is what a mail must hold, one being enough.
type requirement struct{ otp, link bool }

var anything = requirement{otp: true, link: true}

func parseRequirement(list Text) (req requirement, err error) {
	for name := range strings.FieldsFuncSeq(string(list), isSeparator) {
		req.otp, req.link = req.otp || name == "otp", req.link || name == "link"
		if name != "otp" && name != "link" {
			req = requirement{}
			break
		}
	}
	if list != "" && !req.set() {
		return req, refusal.Invalid(`"require" must be otp, link or otp,link.`)
	}
	return req, nil
}

func (req requirement) set() bool { return req.otp || req.link }

// offers returns a key into newestReturned for each required thing that r holds.
func (req requirement) offers(r record, found extract.Extracted) (keys []store.Key) {
	key := func(kind string) store.Key {
		return store.K(store.Hash(r.Inbox, strings.ToLower(r.Envelope.To), lowerASCII(r.From), kind))
	}
	if req.otp && found.OTP != nil {
		keys = append(keys, key("otp"))
	}
	if req.link && found.PrimaryLink != nil {
		keys = append(keys, key(found.PrimaryLink.Kind))
	}
	return keys
}

// stale reports whether something newer than r's required code or link has been returned.
func (req requirement) stale(tx *store.Tx, r record, found extract.Extracted) bool {
	for _, key := range req.offers(r, found) {
		if newest, _ := newestReturned.Get(tx, key); newest > r.ID {
			return true
		}
	}
	return false
}

// markReturned notes that an agent has been given r.
func (r record) markReturned(tx *store.Tx, found extract.Extracted) {
	if r.Read && r.Returned {
		return
	}
	r.Read, r.Returned = true, true
	r.save(tx)
	if r.forged() || r.sent() {
		return // neither may make the real code stale
	}
	for _, key := range anything.offers(r, found) {
		if newest, _ := newestReturned.Get(tx, key); newest < r.ID {
			newestReturned.Put(tx, key, r.ID, tx.Now().Add(staleFor))
		}
	}
}
