package parley

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"unicode/utf8"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// The limits of one message.
const (
	MaxRecipients = 100
	MaxBody       = 64 << 10

	// Many JSON parsers give up on deep nesting, and a recipient who cannot
	// read their inbox cannot acknowledge the message that is in the way.
	maxDepth          = 100
	maxIdempotencyKey = 255
)

// A Draft is a message that someone wants to send.
type Draft struct {
	To             []string        `json:"to" jsonschema:"1 to 100 addresses: bots' names and @handles."`
	Body           json.RawMessage `json:"body" jsonschema:"Any JSON but null, up to 64 KiB. An object with text is the convention."`
	IdempotencyKey string          `json:"idempotency_key,omitempty" jsonschema:"With it, a repeat within 24 hours sends nothing and gets the first answer."`
}

// Text returns the conventional body for a message of plain text.
func Text(text string) json.RawMessage {
	body, _ := plainjson.Marshal(map[string]string{"text": text}) // a string always encodes
	return body
}

// A submission is a draft whose shape has been checked.
type submission struct {
	Draft
	from       string
	recipients []string // To, folded and without duplicates
	hash       string   // of what is said to whom, if there is an idempotency key
}

var errBadTo = refusal.InvalidRequest.Fixing(`Send "to" as a list of addresses, such as ["sunny", "@nic"].`)

func (d Draft) submit(from string) (submission, error) {
	sub := submission{Draft: d, from: from}
	for _, given := range d.To {
		if address := fold(given); !slices.Contains(sub.recipients, address) && len(sub.recipients) <= MaxRecipients {
			sub.recipients = append(sub.recipients, address)
		}
	}
	switch {
	case len(sub.recipients) == 0 || len(sub.recipients) > MaxRecipients:
		return sub, errBadTo.Saying("to must list 1 to %d recipients", MaxRecipients)
	case slices.Contains(sub.recipients, ""):
		return sub, errBadTo.Saying("to must not include an empty address")
	case slices.Contains(sub.recipients, from):
		return sub, refusal.Invalid("to must not include the sender").Fixing(`Remove %q from "to".`, from).About(from)
	case len(d.IdempotencyKey) > maxIdempotencyKey:
		return sub, refusal.Invalid(`"idempotency_key" is longer than %d bytes.`, maxIdempotencyKey)
	case d.IdempotencyKey != "":
		sub.hash = store.Hash(append(slices.Sorted(slices.Values(sub.recipients)), string(d.Body))...)
	}
	return sub, checkBody(d.Body)
}

func checkBody(body json.RawMessage) error {
	switch bare := bytes.TrimSpace(body); {
	case len(bare) == 0 || string(bare) == "null":
		return refusal.Invalid("body is required").Fixing(`Send "body" as any JSON but null, such as {"text": "hello"}.`)
	case len(body) > MaxBody:
		return refusal.TooLarge.Saying("body has %d bytes, and may have %d", len(body), MaxBody).Fixing("Send a summary or a link instead.")
	case !utf8.Valid(body) || !json.Valid(body):
		return refusal.Invalid("body is not JSON in UTF-8").Fixing("Encode the request as UTF-8, and binary data in base64.")
	case tooDeep(body):
		return refusal.Invalid("body is nested more than %d levels deep", maxDepth).Fixing("Flatten it, or send it as a string.")
	}
	return nil
}

func tooDeep(body json.RawMessage) bool {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= maxDepth {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for decoder.StackDepth() <= maxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false // the end: the body is known to be valid
		}
	}
	return true
}
