// Package dnstest runs a DNS server on loopback that stands in for a recursive resolver in tests.
package dnstest

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/miekg/dns"
)

// Server answers from the records it was given, over UDP and TCP. Every other name does not exist.
type Server struct {
	// Addr is the server's host:port.
	Addr string

	t       testing.TB
	mu      sync.Mutex
	records map[string][]dns.RR
	faults  map[string]fault
	queries map[string]int
}

type fault int

const (
	servfail fault = iota + 1
	silence
)

// Start runs a server until the test ends. Records are lines of a zone file, such as "example.com MX 10 mx.example.com";
// every name is absolute, with or without its final dot.
func Start(t testing.TB, records ...string) *Server {
	t.Helper()
	udp, tcp := listen(t)
	s := &Server{
		Addr:    tcp.Addr().String(),
		t:       t,
		records: map[string][]dns.RR{},
		faults:  map[string]fault{},
		queries: map[string]int{},
	}
	for _, server := range []*dns.Server{{PacketConn: udp}, {Listener: tcp}} {
		started := make(chan error, 2)
		server.Handler = dns.HandlerFunc(s.serve)
		server.NotifyStartedFunc = func() { started <- nil }
		go func() { started <- server.ActivateAndServe() }()
		if err := <-started; err != nil {
			t.Fatalf("dnstest: %v", err)
		}
		t.Cleanup(func() { _ = server.Shutdown() }) // fails only when it is not running
	}
	s.Add(records...)
	return s
}

// listen finds a port that is free for both protocols.
func listen(t testing.TB) (net.PacketConn, net.Listener) {
	t.Helper()
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatalf("dnstest: %v", err)
		}
		udp, err := net.ListenPacket("udp", tcp.Addr().String())
		if err == nil {
			return udp, tcp
		}
		tcp.Close()
		if attempt == 10 {
			t.Fatalf("dnstest: %v", err)
		}
	}
}

// TXT returns the zone-file line for a TXT record of any length.
func TXT(name, text string) string {
	words := []string{name, "TXT"}
	for part := range slices.Chunk([]byte(text), 255) {
		words = append(words, fmt.Sprintf("%q", part))
	}
	return strings.Join(words, " ")
}

// Add publishes more records.
func (s *Server) Add(records ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range records {
		record, err := dns.NewRR(strings.TrimSpace(line))
		if err != nil || record == nil {
			s.t.Fatalf("dnstest: %q is not a record: %v", line, err)
		}
		name := dns.CanonicalName(record.Header().Name)
		s.records[name] = append(s.records[name], record)
	}
}

// Remove withdraws every record of a name.
func (s *Server) Remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.records, dns.CanonicalName(name))
}

// Fail answers SERVFAIL for a name and all names below it. The name "." is above all others.
func (s *Server) Fail(name string) { s.setFault(name, servfail) }

// Silence leaves queries for a name and all names below it unanswered.
func (s *Server) Silence(name string) { s.setFault(name, silence) }

// Restore undoes Fail or Silence.
func (s *Server) Restore(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.faults, dns.CanonicalName(name))
}

func (s *Server) setFault(name string, f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[dns.CanonicalName(name)] = f
}

// Queries returns how often a name has been asked for.
func (s *Server) Queries(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queries[dns.CanonicalName(name)]
}

func (s *Server) serve(w dns.ResponseWriter, query *dns.Msg) {
	reply := s.answer(query)
	if reply == nil {
		return
	}
	if w.LocalAddr().Network() == "udp" {
		reply.Truncate(dns.MinMsgSize)
	}
	_ = w.WriteMsg(reply) // the client may have given up
}

// answer returns nil for silence.
func (s *Server) answer(query *dns.Msg) *dns.Msg {
	s.mu.Lock()
	defer s.mu.Unlock()
	question := query.Question[0] // the library refuses a query without exactly one
	name := dns.CanonicalName(question.Name)
	s.queries[name]++

	reply := new(dns.Msg).SetReply(query)
	reply.RecursionAvailable = true
	const maxAliases = 8
	for range maxAliases {
		switch s.faultAt(name) {
		case silence:
			return nil
		case servfail:
			return reply.SetRcode(query, dns.RcodeServerFailure)
		}
		records := s.records[name]
		if len(records) == 0 {
			return reply.SetRcode(query, dns.RcodeNameError)
		}
		if alias, ok := records[0].(*dns.CNAME); ok && question.Qtype != dns.TypeCNAME {
			reply.Answer = append(reply.Answer, dns.Copy(alias))
			name = dns.CanonicalName(alias.Target)
			continue
		}
		for _, record := range records {
			if record.Header().Rrtype == question.Qtype {
				reply.Answer = append(reply.Answer, dns.Copy(record))
			}
		}
		return reply
	}
	return reply.SetRcode(query, dns.RcodeServerFailure)
}

func (s *Server) faultAt(name string) fault {
	for _, start := range dns.Split(name) {
		if f, ok := s.faults[name[start:]]; ok {
			return f
		}
	}
	return s.faults["."]
}
