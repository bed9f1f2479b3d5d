package admin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

var export = verb("export", func(c call, _ None) (lifecycle.Exported, error) { return c.Export(c.ctx, c.emit) })

// Export is a folder of mail and parleys in plain formats.
type Export struct {
	Dir string `json:"dir"`
	lifecycle.Exported
}

// Export writes every mail and parley into dir, which must be empty or missing.
func (c *Conn) Export(ctx context.Context, dir string, progress store.Progress) (Export, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Export{}, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return Export{}, fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Export{}, err
	}
	defer root.Close()
	counts, err := export.stream(ctx, c, None{}, func(p lifecycle.Piece) error {
		progress("Exporting", p.Done, p.Total)
		return appendPiece(root, p)
	})
	if err != nil {
		return Export{}, fmt.Errorf("the export in %s is incomplete: %w", dir, err)
	}
	return Export{dir, counts}, nil
}

func appendPiece(root *os.Root, p lifecycle.Piece) error {
	if err := root.MkdirAll(path.Dir(p.Path), 0o700); err != nil {
		return err
	}
	f, err := root.OpenFile(p.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(p.Data)
	if err = errors.Join(err, f.Close()); err != nil || p.Modified == 0 {
		return err
	}
	return root.Chtimes(p.Path, p.Modified.Time(), p.Modified.Time())
}
