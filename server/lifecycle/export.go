package lifecycle

import (
	"context"
	"net/url"
	"path"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/plainjson"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

// exportBatch is how many bytes one transaction reads, so that none is held while they are written.
const exportBatch = 2 << 20

// A Piece is a file of an export, or the next part of one.
type Piece struct {
	Path        string // relative, with slashes
	Data        []byte
	Modified    clock.Stamp // zero for now
	Done, Total int64       // the progress; Total is 0 if unknown
}

// Exported counts what an export wrote.
type Exported struct {
	Mails    int `json:"mails"`
	Parleys  int `json:"parleys"`
	Messages int `json:"parley_messages"`
}

// exporter reads on from a cursor, a batch at a time.
type exporter struct {
	Exported
	after       string
	done, total int64
}

// Export hands over every mail as mail/ADDRESS/ID.eml, and every parley as
// parleys/NAME.jsonl. What arrives meanwhile may or may not be in it.
func (app *App) Export(ctx context.Context, emit func(Piece) error) (Exported, error) {
	x := new(exporter)
	for _, batch := range []func(*store.Tx) ([]Piece, error){x.mails, x.parleys, x.messages} {
		for x.after = ""; ; {
			if err := ctx.Err(); err != nil {
				return x.Exported, err
			}
			pieces, err := app.DB.Read(batch)
			if err != nil {
				return x.Exported, err
			} else if len(pieces) == 0 {
				break
			}
			for _, piece := range pieces {
				if err := emit(piece); err != nil {
					return x.Exported, err
				}
			}
		}
	}
	return x.Exported, nil
}

func (x *exporter) mails(tx *store.Tx) (pieces []Piece, _ error) {
	if x.after == "" {
		x.total = mail.Total(tx).StorageBytes
	}
	start := x.done
	for m := range mail.Originals(tx, x.after) {
		x.after, x.done = m.ID, x.done+int64(len(m.Raw))
		x.Mails++
		pieces = append(pieces, Piece{path.Join("mail", folderOf(m.Inbox), m.ID+".eml"), m.Raw, m.Received, x.done, x.total})
		if x.done-start >= exportBatch {
			break
		}
	}
	return pieces, nil
}

// folderOf returns one file name for an inbox, whatever its address holds.
func folderOf(inbox mail.Inbox) string {
	const longestName = 255
	if name := url.PathEscape(inbox.Address); len(name) <= longestName {
		return name
	}
	return inbox.ID
}

func transcriptOf(parleyName string) string { return path.Join("parleys", parleyName+".jsonl") }

// parleys begins each parley's file, so that one without messages has one too.
func (x *exporter) parleys(tx *store.Tx) (pieces []Piece, _ error) {
	for _, p := range parley.All(tx) {
		if p.Name > x.after {
			x.after = p.Name
			x.Parleys++
			pieces = append(pieces, Piece{Path: transcriptOf(p.Name), Done: x.done})
		}
	}
	return pieces, nil
}

func (x *exporter) messages(tx *store.Tx) (pieces []Piece, _ error) {
	lines, start := map[string][]byte{}, x.done
	for m := range parley.Transcript(tx, x.after) {
		line, err := plainjson.Line(m)
		if err != nil {
			return nil, err
		}
		lines[m.Parley] = append(lines[m.Parley], line...)
		x.after, x.done = m.ID, x.done+int64(len(line))
		if x.Messages++; x.done-start >= exportBatch {
			break
		}
	}
	for name, data := range lines {
		pieces = append(pieces, Piece{Path: transcriptOf(name), Data: data, Done: x.done})
	}
	return pieces, nil
}
