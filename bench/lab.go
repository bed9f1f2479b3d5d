package main

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A lab is one run: its settings, its folder, and the processes that it started.
type lab struct {
	rounds  int
	turn    time.Duration
	cubby   string // the binary
	profile string // where its CPU profile goes, if anywhere
	dir     string
	ratios  []ratio

	mu      sync.Mutex
	running []*process
}

func (l *lab) open() {
	l.dir = must(os.MkdirTemp("", "cubby-bench-"))
	check(os.Chmod(l.dir, 0o755)) // Postfix works as other users
	if l.cubby == "" {
		l.cubby = filepath.Join(l.dir, "cubby")
		program := "."
		if l.profile != "" {
			program = "./internal/profiled"
		}
		run("..", []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-pgo=default.pgo", "-o", l.cubby, program)
	}
}

// mergeProfiles makes one profile of those that Cubby's processes have left.
func (l *lab) mergeProfiles() {
	parts := must(filepath.Glob(filepath.Join(l.dir, "*.pprof")))
	run(".", nil, append([]string{"go", "tool", "pprof", "-proto", "-output", l.profile}, parts...)...)
}

func (l *lab) close() {
	l.stopAll()
	check(os.RemoveAll(l.dir))
}

func (l *lab) stopAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.running {
		p.stop()
		check(os.RemoveAll(p.dir))
	}
	l.running = nil
}

func (l *lab) folder() string {
	dir := must(os.MkdirTemp(l.dir, ""))
	check(os.Chmod(dir, 0o755))
	return dir
}

// run runs a command to its end, and returns what it printed.
func run(dir string, env []string, command ...string) []byte {
	cmd := exec.Command(command[0], command[1:]...)
	var complaints strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &complaints
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", command, err, &complaints))
	}
	return out
}

// A process is a server under measurement.
type process struct {
	cmd     *exec.Cmd
	dir     string
	exited  chan struct{}
	peak    atomic.Int64  // anonymous memory, in bytes
	startup time.Duration // until it took a connection
}

// start runs a server in dir, and returns once it listens on addr.
func (l *lab) start(dir, addr string, env []string, command ...string) *process {
	p := &process{cmd: exec.Command(command[0], command[1:]...), dir: dir, exited: make(chan struct{})}
	output := must(os.Create(filepath.Join(dir, "output.log")))
	defer output.Close()
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, append(os.Environ(), env...), output, output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Postfix signals its whole group
	began := time.Now()
	check(p.cmd.Start())
	l.mu.Lock()
	l.running = append(l.running, p)
	l.mu.Unlock()
	go func() {
		_ = p.cmd.Wait() // it ends by our signal
		close(p.exited)
	}()
	go p.watchMemory()

	until(command[0]+" listens", func() bool {
		select {
		case <-p.exited:
			panic(fmt.Sprintf("%s has exited:\n%s", command[0], must(os.ReadFile(output.Name()))))
		default:
		}
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	p.startup = time.Since(began)
	return p
}

func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
	<-p.exited
}

func (p *process) watchMemory() {
	for {
		select {
		case <-p.exited:
			return
		case <-time.After(50 * time.Millisecond):
			p.peak.Store(max(p.peak.Load(), p.memory()))
		}
	}
}

// memory returns the process's anonymous memory: what no file backs.
func (p *process) memory() (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	_, _ = fmt.Sscan(rest, &bytes) // 0 once it has ended
	return bytes << 10
}

// disk returns the size of the files in the process's folder.
func (p *process) disk() (bytes int64) {
	check(filepath.WalkDir(p.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			bytes += must(entry.Info()).Size()
		}
		return err
	}))
	return bytes
}

func until(what string, done func() bool) {
	began := time.Now()
	for !done() {
		if time.Since(began) > 5*time.Minute {
			panic("gave up waiting until " + what)
		}
		time.Sleep(min(time.Millisecond+time.Since(began)/20, 200*time.Millisecond))
	}
}

// givenAddrs are those that freeAddr has returned: the system may offer a port twice before anyone has bound it.
var givenAddrs = map[string]bool{}

func freeAddr() string {
	for {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		check(l.Close())
		if addr := l.Addr().String(); !givenAddrs[addr] {
			givenAddrs[addr] = true
			return addr
		}
	}
}
