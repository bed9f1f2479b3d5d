package certs

import (
	"crypto/tls"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
)

// files is a certificate and its key on disk. Each handshake looks whether they have changed.
type files struct {
	cert, key string
	log       *slog.Logger

	mu      sync.Mutex
	seen    [2]fs.FileInfo
	current *tls.Certificate
	problem error
}

func (f *files) certificate(string) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.changed() && f.current != nil && f.problem == nil {
		return f.current, nil
	}
	pair, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err == nil {
		f.current, f.problem = &pair, nil
		return f.current, nil
	}
	// A renewal writes one file after the other, so the last good pair serves meanwhile.
	if f.current != nil && f.problem == nil {
		f.log.Warn("the certificate files changed and cannot be used; keeping the last good pair", "error", err)
	}
	f.problem = fmt.Errorf("tls.cert_file and tls.key_file must be a matching pair of PEM files that this user may read: %w", err)
	return f.current, f.problem
}

func (f *files) changed() (changed bool) {
	for i, path := range []string{f.cert, f.key} {
		now, err := os.Stat(path)
		was := f.seen[i]
		f.seen[i] = now
		changed = changed || err != nil || was == nil || !os.SameFile(was, now) || !was.ModTime().Equal(now.ModTime()) || was.Size() != now.Size()
	}
	return changed
}
