package main

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/textproto"
)

// A sender is one SMTP connection that sends mail after mail, without pipelining.
type sender struct {
	*textproto.Conn
	socket net.Conn
}

func dialSMTP(addr string) sender {
	socket := must(net.Dial("tcp", addr))
	s := sender{textproto.NewConn(socket), socket}
	s.expect(220)
	s.say(250, "EHLO bench.test")
	return s
}

func (s sender) expect(code int) {
	_, _, err := s.ReadResponse(code)
	check(err)
}

func (s sender) say(code int, format string, args ...any) {
	check(s.PrintfLine(format, args...))
	s.expect(code)
}

// send delivers a mail under a new Message-ID. No line of it may begin with a dot.
func (s sender) send(to string, mail []byte) {
	s.say(250, "MAIL FROM:<news@sender.test>")
	s.say(250, "RCPT TO:<%s>", to)
	s.say(354, "DATA")
	data := net.Buffers{fmt.Appendf(nil, "Message-ID: <%s@sender.test>\r\nTo: %s\r\n", rand.Text(), to), mail, []byte(".\r\n")}
	must(data.WriteTo(s.socket))
	s.expect(250)
}

// mailer returns work in which each connection sends the mails in turn, to the addresses in turn.
func mailer(p *peer, addresses []string, mails [][]byte) work {
	return func(int) (func(int), func()) {
		s := dialSMTP(p.smtp)
		return func(n int) { s.send(addresses[n%len(addresses)], mails[n%len(mails)]) }, func() { _ = s.Close() }
	}
}
