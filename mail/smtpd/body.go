package smtpd

import (
	"errors"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/mail"
)

const (
	chunk = 64 << 10 // what every mail may hold in memory

	// A few mails at a time may hold more, which spares most attachments the spool file.
	roomy, roomyMails = 2 << 20, 12
)

var (
	chunks = sync.Pool{New: func() any { return new([chunk]byte) }}
	rooms  = sync.Pool{New: func() any { return new([roomy]byte) }}
)

// A spool holds a mail while it arrives. What outgrows its buffer waits in a
// file, so that slow senders, however many, cost little memory and hold up nobody.
type spool struct {
	buffer  []byte // its length is what it holds, which follows what is in file
	release func() // gives the buffer back
	file    *os.File
	size    int64
}

// readBody reads a mail to its end. The caller discards the spool, error or not.
func (s *session) readBody(r io.Reader) (*spool, error) {
	first := chunks.Get().(*[chunk]byte)
	body := &spool{buffer: first[:0], release: func() { chunks.Put(first) }}
	_, chunked := r.(*io.PipeReader)
	for {
		held := len(body.buffer)
		n, err := r.Read(body.buffer[held : held+chunk-held%chunk])
		body.buffer, body.size = body.buffer[:held+n], body.size+int64(n)
		s.conn.unanswered.Store(0)
		switch {
		case s.tooLarge(body.size), errors.Is(err, smtp.ErrDataTooLarge):
			s.conn.unanswered.Store(-maxDiscard)
			return body, mail.ErrTooLarge
		case err == io.EOF && (!chunked || body.size == s.announced()):
			return body, nil
		case err != nil:
			return body, errCut
		case n > 0 && body.size%chunk == 0:
			if err := s.makeRoom(body); err != nil {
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

// makeRoom readies b for another chunk.
func (s *Server) makeRoom(b *spool) error {
	switch {
	case len(b.buffer) < cap(b.buffer):
	case b.size == chunk && s.roomy.TryAcquire(1):
		room := rooms.Get().(*[roomy]byte)
		b.buffer = append(room[:0], b.buffer...)
		b.release()
		b.release = func() {
			rooms.Put(room)
			s.roomy.Release(1)
		}
	default:
		return s.spill(b)
	}
	return nil
}

// spill moves b's buffer to its file, unless that takes the disk's reserve.
// The data file is going to need as much again.
func (s *Server) spill(b *spool) (err error) {
	if err := s.room.CheckDisk(b.size); err != nil {
		return err
	}
	if b.file == nil {
		if b.file, err = os.CreateTemp(s.spoolDir, ".cubby-spool-"); err != nil {
			return err
		}
		_ = os.Remove(b.file.Name()) // now, where the system allows it, so that a crash leaves nothing
	}
	_, err = b.file.Write(b.buffer)
	b.buffer = b.buffer[:0]
	return err
}

// bytes returns the whole mail. They are valid until the spool is discarded.
func (b *spool) bytes() ([]byte, error) {
	if b.file == nil {
		return slices.Clip(b.buffer), nil
	}
	raw := make([]byte, b.size)
	spilt := len(raw) - len(b.buffer)
	copy(raw[spilt:], b.buffer)
	_, err := b.file.ReadAt(raw[:spilt], 0)
	return raw, err
}

func (b *spool) discard() {
	b.release()
	if b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
}
