package main

import (
	"fmt"
	"slices"
)

// reading measures lists, searches and disk against Mailpit, on the same mail.
func reading(l *lab) {
	a := newAuthor()
	mails := corpus(4999, a.plain, 4<<10)
	mails[2500] = slices.Concat(mails[2500], []byte("invoice 7731-zephyr\r\n"))
	cubby, mailpit := l.synced(), l.mailpit()
	theirs := caller{url: mailpit.url}

	stored := 0
	for _, count := range []int{5000, 50_000} {
		for _, p := range []*peer{&cubby.peer, mailpit} {
			repeat(mailer(p, cubby.addresses, mails), 32, count-stored)
		}
		stored = count
		compare := func(work, ours, mailpits string) {
			l.report(fmt.Sprintf("%s, %d mails", work, count), inMS,
				l.race(asking("Cubby", cubby.agent, ours, ""), asking("Mailpit", theirs, mailpits, ""))...)
		}
		compare("List 50", "GET /v1/messages?limit=50", "GET /api/v1/messages?limit=50")
		for _, search := range [][2]string{{"a rare word", "zephyr"}, {"a common word", a.vocabulary[300]}} {
			compare("Search for "+search[0], "GET /v1/messages?limit=50&q="+search[1], "GET /api/v1/search?limit=50&query="+search[1])
		}
	}
	l.note("Most memory in these runs", inMB, megabytes(cubby.peak.Load()))
	var sizes []figure
	for _, p := range []*peer{&cubby.peer, mailpit} {
		p.stop()
		sizes = append(sizes, figure{p.name, float64(p.disk()) / 1000 / float64(stored)})
	}
	l.report("Disk per 4 KB mail", inKB, sizes...)
}

// scale measures whether ten times the stored mail and messages slow anything.
func scale(l *lab) {
	mails := corpus(997, newAuthor().plain, 4<<10)
	type sized struct {
		*instance
		sender, reader bot
		middle         string // a mail's id
	}
	fill := func(name string, count int) sized {
		c := l.synced()
		c.name = name
		bots := c.parley("talk", 2)
		repeat(mailer(&c.peer, c.addresses, mails), 64, count/2)
		s := sized{c, bots[0], bots[1], decode(c.agent.do("GET /v1/messages?limit=1", "")).Messages[0].ID}
		repeat(mailer(&c.peer, c.addresses, mails), 64, count/2)
		repeat(each(func(int) { s.sender.send("talk", s.reader.name) }), 64, count)
		return s
	}
	large, small := fill("Cubby", 500_000), fill("Cubby with 50,000", 50_000)
	compare := func(work string, u unit, measure func(sized) contender) {
		l.report(work+", 500,000 stored", u, l.race(measure(large), measure(small))...)
	}
	compare("List 50", inMS, func(s sized) contender { return asking(s.name, s.agent, "GET /v1/messages?limit=50", "") })
	compare("Read", inMS, func(s sized) contender { return asking(s.name, s.agent, "GET /v1/messages/"+s.middle, "") })
	compare("Wait", inMS, func(s sized) contender {
		return asking(s.name, s.agent, "GET /v1/inboxes/"+s.addresses[0]+"/wait?require=otp&exclude_returned=false", "")
	})
	compare("Bot's inbox", inMS, func(s sized) contender { return asking(s.name, s.reader.caller, "GET /v1/inbox", "") })
	compare("4 KB mail, 64 connections", perSecond, func(s sized) contender { return l.receiving(&s.peer, s.addresses, mails, 64) })
	l.note("Most memory in these runs", inMB, megabytes(large.peak.Load()))
}
