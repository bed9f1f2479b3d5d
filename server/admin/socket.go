package admin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// A connection carries one request, and then replies: any number of pieces,
// and a result or an error.
type (
	request struct {
		Verb     string
		Argument cbor.RawMessage
	}
	reply struct {
		Piece  *lifecycle.Piece `cbor:",omitempty"`
		Result cbor.RawMessage  `cbor:",omitempty"`
		Error  string           `cbor:",omitempty"`
	}
)

const (
	maxPiece      = 1 << 20 // so that neither end buffers a large mail twice more
	maxSocketPath = 103     // bytes, on macOS; other systems allow a few more
	maxSocketName = 60      // leaves room for a folder of ours before it
)

// socketPath returns where the server of a data file listens.
func socketPath(data string) string {
	if target, err := filepath.EvalSymlinks(data); err == nil {
		data = target
	}
	dir, name := filepath.Split(data)
	if len(name) > maxSocketName {
		name = store.Hash(name)
	}
	return filepath.Join(dir, name+".sock")
}

// byShortPath calls use with a path to the same place that fits in a socket's address.
func byShortPath[T any](path string, use func(string) (T, error)) (none T, _ error) {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	temp := "/tmp" // not TMPDIR, which is often the long part
	if runtime.GOOS == "windows" {
		temp = os.TempDir()
	}
	holder, err := os.MkdirTemp(temp, "cubby")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(holder)
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return none, err
	}
	link := filepath.Join(holder, "d")
	if err := os.Symlink(dir, link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}

// A Listener is the socket of a running server.
type Listener struct {
	socket net.Listener
	path   string
}

// Listen makes the socket for a data file whose lock the caller holds.
func Listen(data string) (*Listener, error) {
	// It is made in a private folder, so that nobody connects before its mode is set.
	path := socketPath(data)
	private, err := os.MkdirTemp(filepath.Dir(path), ".sock")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(private)
	made := filepath.Join(private, "s")
	socket, err := byShortPath(made, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		return nil, err
	}
	socket.SetUnlinkOnClose(false)
	if err = os.Chmod(made, 0o600); err == nil {
		err = os.Rename(made, path) // over one that a crash has left
	}
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &Listener{socket, path}, nil
}

// Serve runs verbs on the instance until ctx ends, and then removes the socket.
func (l *Listener) Serve(ctx context.Context, on Instance) {
	var calls sync.WaitGroup
	defer calls.Wait()
	defer os.Remove(l.path)
	context.AfterFunc(ctx, func() { _ = l.socket.Close() })
	for {
		conn, err := l.socket.Accept()
		if err == nil {
			calls.Go(func() { answer(ctx, conn, on) })
		} else if on.DB.Clock.Sleep(ctx, time.Second) != nil { // it may be out of descriptors
			return
		}
	}
}

func answer(ctx context.Context, conn net.Conn, on Instance) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(time.Second)) })()
	var req request
	if cbor.NewDecoder(conn).Decode(&req) != nil {
		return // it only looked whether a server is running
	}
	out := cbor.NewEncoder(conn)
	result, err := run(call{on, ctx, func(p lifecycle.Piece) error { return send(out, p) }}, req)
	if err != nil {
		_ = out.Encode(reply{Error: withFix(err).Error()}) // if the caller has left, there is nobody to tell
		return
	}
	_ = out.Encode(reply{Result: result})
}

func run(c call, req request) (cbor.RawMessage, error) {
	handle := handlers[req.Verb]
	if handle == nil {
		return nil, fmt.Errorf("the running server is a release that cannot do %q: restart it", req.Verb)
	}
	result, err := handle(c, req.Argument)
	if err != nil {
		return nil, err
	}
	return cbor.Marshal(result)
}

func send(out *cbor.Encoder, p lifecycle.Piece) error {
	if len(p.Data) == 0 {
		return out.Encode(reply{Piece: &p})
	}
	for p.Data = range slices.Chunk(p.Data, maxPiece) {
		if err := out.Encode(reply{Piece: &p}); err != nil {
			return err
		}
	}
	return nil
}
