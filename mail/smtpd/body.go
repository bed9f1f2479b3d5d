package smtpd

import (
	"errors"
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/mail"
	"example.com/cubby/store"
)

// inMemory is the size up to which a mail never touches a spool file.
const inMemory = 64 << 10

var buffers = sync.Pool{New: func() any { return new([inMemory]byte) }}

// A spool holds a mail while it arrives. A large one waits in a file, so that
// slow senders, however many, cost little memory and hold up nobody.
type spool struct {
	buffer *[inMemory]byte
	held   int // bytes in buffer, which follow those in file
	file   *os.File
	size   int64
}

// readBody reads a mail to its end. The caller discards the spool, error or not.
func (s *session) readBody(r io.Reader) (*spool, error) {
	body := &spool{buffer: buffers.Get().(*[inMemory]byte)}
	_, chunked := r.(*io.PipeReader)
	for {
		n, err := r.Read(body.buffer[body.held:])
		body.held, body.size = body.held+n, body.size+int64(n)
		s.conn.unanswered.Store(0)
		switch {
		case s.tooLarge(body.size), errors.Is(err, smtp.ErrDataTooLarge):
			s.conn.unanswered.Store(-maxDiscard)
			return body, mail.ErrTooLarge
		case err == io.EOF && (!chunked || body.size == s.announced()):
			return body, nil
		case err != nil:
			return body, errCut
		case body.held == inMemory:
			if err := s.spill(body); err != nil {
				s.conn.unanswered.Store(-maxDiscard)
				return body, err
			}
			// go-smtp sets one deadline for all of DATA; a sender who keeps sending gets more.
			_ = s.conn.SetReadDeadline(time.Now().Add(idleTimeout))
		}
	}
}

// announced returns the sum of the sizes in a mail's BDAT commands. go-smtp
// takes a hang-up inside the last chunk for the end of the mail, and exports
// nothing that tells the two apart. Under TLS, neither does the connection.
func (s *session) announced() int64 {
	return reflect.ValueOf(s.client).Elem().FieldByName("bytesReceived").Int()
}

// spill moves b's buffer to its file, unless that takes the disk's reserve.
// The data file is going to need as much again.
func (s *Server) spill(b *spool) (err error) {
	if reserve := s.cfg.MinFreeMB.Bytes(); reserve > 0 {
		if free, err := store.FreeSpace(s.spoolDir); err == nil && free < reserve+b.size {
			return mail.ErrLowDisk
		}
	}
	if b.file == nil {
		if b.file, err = os.CreateTemp(s.spoolDir, ".cubby-spool-"); err != nil {
			return err
		}
		_ = os.Remove(b.file.Name()) // now, where the system allows it, so that a crash leaves nothing
	}
	_, err = b.file.Write(b.buffer[:b.held])
	b.held = 0
	return err
}

// bytes returns the whole mail. They are valid until the spool is discarded.
func (b *spool) bytes() ([]byte, error) {
	if b.file == nil {
		return b.buffer[:b.held:b.held], nil
	}
	raw := make([]byte, b.size)
	spilt := len(raw) - b.held
	copy(raw[spilt:], b.buffer[:b.held])
	_, err := b.file.ReadAt(raw[:spilt], 0)
	return raw, err
}

func (b *spool) discard() {
	buffers.Put(b.buffer)
	if b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
}
