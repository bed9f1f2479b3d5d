package admin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"example.com/cubby/internal/atomicfile"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// syncEvery bounds what a backup leaves for the system to write out. The
// server's own syncs wait behind that, on the same disk.
const syncEvery = 2 << 20

// The caller writes the file, since the server may be confined to its own folder.
var snapshot = verb("backup", func(c call, _ None) (None, error) {
	var w *bufio.Writer
	err := c.DB.Backup(func(size int64) io.Writer {
		w = bufio.NewWriterSize(&pieceWriter{call: c, total: size}, maxPiece)
		return w
	})
	if err != nil {
		return None{}, err
	}
	return None{}, w.Flush()
})

type pieceWriter struct {
	call
	done, total int64
}

func (w *pieceWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	w.done += int64(len(data))
	if err := w.emit(lifecycle.Piece{Data: data, Done: w.done, Total: w.total}); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Backup is a checked copy of the data file.
type Backup struct {
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

// Backup writes a backup to path. What was there stays until the new one has been checked.
func (c *Conn) Backup(ctx context.Context, path string, progress store.Progress) (Backup, error) {
	if store.SameFile(path, c.data) {
		return Backup{}, fmt.Errorf("%s is the data file itself: name another for the backup", path)
	}
	done := Backup{File: path}
	err := atomicfile.Write(path, func(f *os.File) error {
		var synced int64
		_, err := snapshot.stream(ctx, c, None{}, func(p lifecycle.Piece) error {
			progress("Copying", p.Done, p.Total)
			done.Bytes = p.Done
			if _, err := f.Write(p.Data); err != nil || p.Done-synced < syncEvery {
				return err
			}
			synced = p.Done
			return f.Sync()
		})
		if err == nil {
			_, err = store.Verify(ctx, f.Name(), progress)
		}
		return err
	})
	return done, err
}
