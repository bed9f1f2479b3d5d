package main

import "fmt"

// ingest measures how much mail each server accepts a second.
func ingest(l *lab) {
	a := newAuthor()
	plain, html, attached := corpus(997, a.plain, 4<<10), corpus(97, a.html, 40<<10), corpus(7, a.attachment, 1<<20)
	peak := int64(0)
	for _, c := range []struct {
		work        string
		mails       [][]byte
		connections int
	}{
		{"4 KB mail", plain, 64}, {"4 KB mail", plain, 8}, {"4 KB mail", plain, 1},
		{"40 KB HTML", html, 8}, {"1 MB attachment", attached, 8},
	} {
		cubby := l.synced()
		var contenders []contender
		for _, p := range []*peer{&cubby.peer, l.mailpit(), l.postfix(), l.inbucket()} {
			if p != nil {
				contenders = append(contenders, l.receiving(p, cubby.addresses, c.mails, c.connections))
			}
		}
		l.report(fmt.Sprintf("%s, %s", c.work, plural(c.connections, "connection")), perSecond, l.race(contenders...)...)
		peak = max(peak, cubby.peak.Load())
		l.stopAll()
	}
	cubby := l.throwaway()
	l.report("4 KB mail, 1 connection, throwaway", perSecond,
		l.race(l.receiving(&cubby.peer, cubby.addresses, plain, 1), l.receiving(l.mailpit(), cubby.addresses, plain, 1))...)
	l.note("Most memory in these runs", inMB, megabytes(max(peak, cubby.peak.Load())))
}

func (l *lab) receiving(p *peer, addresses []string, mails [][]byte, connections int) contender {
	return contender{p.name, func() float64 {
		if p.settle != nil {
			defer p.settle()
		}
		return l.rate(mailer(p, addresses, mails), connections)
	}}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
