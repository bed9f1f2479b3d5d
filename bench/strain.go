package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// strain measures the big jobs, and what they do to another tenant's mail.
func strain(l *lab) {
	a, cubby := newAuthor(), l.synced()
	mails := corpus(97, a.plain, 4<<10)
	s := dialSMTP(cubby.smtp)
	defer s.Close()

	huge := a.attachment(18 << 20)
	l.note("Receiving a 25 MB mail", inMS, typical(func() { s.send(cubby.addresses[0], huge) }))
	path := "GET /v1/messages/" + decode(cubby.agent.do("GET /v1/messages?limit=1", "")).Messages[0].ID
	l.note("Reading it", inMS, typical(func() { cubby.agent.do(path, "") }))
	l.note("Downloading its attachment", inMS, typical(func() { cubby.agent.do(path+"/attachments/att_1", "") }))
	large := corpus(1, a.attachment, 7500<<10)
	repeat(mailer(&cubby.peer, cubby.addresses, large), 40, 40)
	l.note("Most memory so far, with 40 clients sending 10 MB each", inMB, megabytes(cubby.peak.Load()))

	manyWaits(l, cubby, mails)
	crowd(l, cubby)

	doomed, address := cubby.account()
	repeat(mailer(&cubby.peer, []string{address}, mails), 64, 100_000)
	beside := func(job string, do func()) {
		began, ended, times := time.Now(), background(do), []float64{}
		for len(ended) == 0 {
			times = append(times, timed(func() { s.send(cubby.addresses[1], mails[0]) }))
		}
		l.note(job, inMS, milliseconds((<-ended).Sub(began)))
		l.note("Another account's slowest mail meanwhile", inMS, slices.Max(times))
	}
	beside("Backing up 100,000 mails", func() { cubby.admin("backup", "backup.db") })
	beside("Checking 100,000 mails", func() { cubby.admin("check") })
	beside("Deleting an account with 100,000 mails", func() { doomed.do("DELETE /v1/account", "") })
}

// manyWaits holds a wait on each of 1,000 tags of one inbox, and sends each its mail.
func manyWaits(l *lab, c *instance, mails [][]byte) {
	var tags []string
	var returned []<-chan time.Time
	for i := range 1000 {
		tag := strings.Replace(c.addresses[2], "@", fmt.Sprintf("+%d@", i), 1)
		tags = append(tags, tag)
		returned = append(returned, background(func() { c.agent.do("GET /v1/inboxes/"+tag+"/wait?require=otp&timeout=60", "") }))
	}
	time.Sleep(time.Second) // for the waits to be held
	l.note("Answering 1,000 held waits with 1,000 mails", inMS, timed(func() {
		repeat(mailer(&c.peer, tags, mails), 8, len(tags))
		for _, r := range returned {
			<-r
		}
	}))
}

func crowd(l *lab, c *instance) {
	bots := c.parley("crowd", 101)
	sender, reader := bots[0], bots[1]
	repeat(each(func(int) { sender.send("crowd", reader.name) }), 64, 10_000)
	l.note("Reading and acking a backlog of 10,000", inMS, timed(func() {
		for range 100 {
			var ids []string
			for _, m := range decode(reader.do("GET /v1/inbox?limit=100", "")).Messages {
				ids = append(ids, m.ID)
			}
			reader.do("POST /v1/inbox/ack", `{"message_ids":["`+strings.Join(ids, `","`)+`"]}`)
		}
	}))
	var everyone []string
	for _, b := range bots[1:] {
		everyone = append(everyone, b.name)
	}
	l.note("A send to 100 recipients", inMS, typical(func() { sender.send("crowd", everyone...) }))
}
