package parse

import "fmt"

// Attachment is a part that has a name or is not the mail's text. An attached
// mail is one attachment.
type Attachment struct {
	// Filename is as the sender wrote it, less control characters: it may be
	// empty, or hold a path.
	Filename string
	// ContentType is a lower-case type/subtype without parameters.
	ContentType string
	// ContentID comes without its angle brackets.
	ContentID string
	// Inline reports that the sender meant it to be shown within the body.
	Inline bool

	encoding string
	encoded  []byte
}

// Bytes decodes the attachment. The result may be part of the raw mail, and
// must not be modified.
func (a Attachment) Bytes() []byte {
	data, _ := a.Decode()
	return data
}

// Decode is Bytes, and also returns a warning if the encoding was damaged.
func (a Attachment) Decode() (data []byte, warning string) {
	data, problem := decodeTransfer(a.encoding, a.encoded)
	if problem != "" {
		warning = fmt.Sprintf("The attachment %.80q %s.", a.Filename, problem)
	}
	return data, warning
}
