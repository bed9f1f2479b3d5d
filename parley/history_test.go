package parley_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
)

func TestConversationsArePagedNewestFirst(t *testing.T) {
	s := newScene(t)
	for i := range 7 {
		s.nic.AddBot(fmt.Sprint("bot-", i), lab)
	}
	var want []string
	for step, i := range []int{0, 1, 2, 3, 4, 5, 6, 2, 0, 5, 2} {
		key := s.scout.Send(lab, "hi", fmt.Sprint("bot-", i)).ConvKey
		want = append([]string{key}, slices.DeleteFunc(want, func(k string) bool { return k == key })...)
		if step%4 == 3 {
			s.Clock.Advance(10 * time.Second)
		}
	}
	for limit := 1; limit <= 8; limit++ {
		var got []string
		for page := (parley.Conversations{HasMore: true, NextCursor: new("")}); page.HasMore; {
			page = conversations(s.scout.Client, pageQuery(limit, *page.NextCursor))
			for _, c := range page.Conversations {
				got = append(got, c.ConvKey)
			}
		}
		equal(t, fmt.Sprint("by ", limit), got, want)
	}
	equal(t, "message_count", conversations(s.scout.Client, "").Conversations[0].MessageCount, 3)
	s.scout.Get(labURL+"/conversations?cursor=junk").Refused(400, "invalid_request")
}

func TestOnlyWhatAViewerSeesReordersTheirList(t *testing.T) {
	for _, gap := range []time.Duration{0, time.Minute} {
		s := newScene(t)
		order := func(c *servertest.Client, query string) (last []string) {
			for _, conv := range conversations(c, query).Conversations {
				last = append(last, text(conv.LastMessage.Envelope))
			}
			return last
		}
		s.scout.Send(lab, "older", "sunny")
		s.nic.Send(lab, "newer", "sunny", "scout")
		s.nic.SetReplyMode(lab, "scout", "approve")
		s.Clock.Advance(gap)
		held := s.scout.Send(lab, "held", "sunny")
		equal(t, "the recipient's", order(s.sunny.Client, ""), []string{"newer", "older"})
		equal(t, "the sender's", order(s.scout.Client, ""), []string{"held", "newer"})
		equal(t, "the owner's", order(s.nic.Client, "?all=true"), []string{"held", "newer"})
		s.Clock.Advance(gap)
		s.decide(held.ID, "approve").OK()
		equal(t, "the recipient's, once approved", order(s.sunny.Client, ""), []string{"held", "newer"})
	}
}

func pageQuery(limit int, cursor string) string {
	if cursor == "" {
		return fmt.Sprint("?limit=", limit)
	}
	return fmt.Sprint("?limit=", limit, "&cursor=", cursor)
}

func TestHistoryIsPagedFromItsEnd(t *testing.T) {
	s := newScene(t)
	var key string
	for i := range 5 {
		key = s.scout.Send(lab, fmt.Sprint(i), "sunny").ConvKey
	}
	page := s.sunny.Get(labURL + "/conversations/" + key + "?limit=3").As[parley.History]()
	equal(t, "first page", history(s.sunny.Client, key+pageQuery(3, "")), []string{"2", "3", "4"})
	equal(t, "second page", history(s.sunny.Client, key+pageQuery(3, *page.NextCursor)), []string{"0", "1"})
}

func TestWhoMayReadAConversation(t *testing.T) {
	s := newScene(t)
	ada, key := s.addMember("ada"), s.scout.Send(lab, "between us", "sunny").ConvKey
	ada.Get(labURL+"/conversations/"+key).Refused(404, "not_found")
	ada.Get(labURL+"/conversations?all=true").Refused(403, "forbidden")
	equal(t, "the owner's own", len(conversations(s.nic.Client, "").Conversations), 0)
	equal(t, "everyone's", only(t, conversations(s.nic.Client, "?all=true").Conversations).ConvKey, key)
	equal(t, "the owner's view", history(s.nic.Client, key), []string{"between us"})
	s.set("sunny", JSON{"permissions": []string{"send"}})
	s.sunny.Get(labURL+"/conversations/"+key).Refused(403, "missing_permission")
}

func TestReadMarkers(t *testing.T) {
	s := newScene(t)
	unread := func() bool { return only(t, conversations(s.nic.Client, "").Conversations).Unread }
	key := s.scout.Send(lab, "hi", "@nic").ConvKey
	equal(t, "new", unread(), true)
	s.nic.Do("POST "+labURL+"/conversations/"+key+"/read", nil).OK()
	equal(t, "read", unread(), false)
	s.scout.Send(lab, "again", "@nic")
	equal(t, "written to again", unread(), true)
	s.nic.Send(lab, "hello", "scout")
	equal(t, "answered", unread(), false)
}

func TestHomeGathersWhatNeedsAPersonAndWakesThem(t *testing.T) {
	s := newScene(t)
	s.nic.AddParley("annex")
	s.configure(JSON{"loop_limit": 1})
	s.nic.SetReplyMode(lab, "sunny", "approve")
	wake, stop := s.App.DB.Watch(parley.PersonTopic("@nic"))
	defer stop()
	for i, change := range []func(){
		func() { s.NewBot("newcomer").Register(s.nic.Email).OK() },
		func() { s.scout.Do("POST /v1/parleys/annex/join", nil).OK() },
		func() { s.scout.Send(lab, "one", "sunny") },
		func() { s.scout.Say(lab, "two", "sunny").Want(429) },
		func() { s.sunny.Send(lab, "held", "@nic") },
	} {
		change()
		select {
		case <-wake:
		default:
			t.Errorf("change %d woke nobody", i)
		}
	}
	home, err := s.App.Parleys.Home(s.nic.Caller())
	equal(t, "error", err, nil)
	equal(t, "to claim", only(t, home.Claimable).Name, "newcomer")
	equal(t, "to let in", only(t, home.Pending.Joins).Parley, "annex")
	equal(t, "to approve", text(only(t, home.Pending.Messages).Envelope), "held")
	equal(t, "to resume", text(only(t, home.Pending.Loops).LastMessage.Envelope), "one")
	equal(t, "conversations", len(home.Conversations), 2)
}

func TestMessagesPerDay(t *testing.T) {
	s := newScene(t)
	s.Clock.Advance(clock.At(s.Clock.Now()).Tomorrow().Time().Sub(s.Clock.Now()))
	s.scout.Send(lab, "hi", "sunny")
	s.Clock.Advance(2 * clock.Day)
	s.scout.Send(lab, "hi", "sunny", "@nic")
	s.scout.Send(lab, "hi", "sunny")
	today := clock.At(s.Clock.Now().Truncate(clock.Day))
	days, _ := s.App.Parleys.MessagesPerDay(s.AddAdmin("eve").Caller(), 3)
	equal(t, "days", days, []parley.DayCount{{Day: today.Add(-2 * clock.Day), Messages: 1}, {Day: today.Add(-clock.Day)}, {Day: today, Messages: 2}})
	if _, err := s.App.Parleys.MessagesPerDay(s.nic.Caller(), 3); err == nil {
		t.Error("someone who is no admin got the counts")
	}
}

func TestRetentionSparesWhatIsHeldOrUnacknowledged(t *testing.T) {
	s := newScene(t, func(cfg *config.Config) { cfg.Parley.Retention = config.Duration(clock.Day) })
	unacked := s.scout.Send(lab, "unacknowledged", "sunny")
	ack(s.sunny, s.scout.Send(lab, "acknowledged", "sunny").ID)
	s.scout.Send(lab, "all that this conversation has", "@nic")
	s.nic.SetReplyMode(lab, "sunny", "approve")
	s.sunny.Send(lab, "held", "scout")
	s.Clock.Advance(clock.Day)
	ack(s.sunny, s.scout.Send(lab, "recent", "sunny").ID)

	s.Housekeep()
	equal(t, "history", history(s.sunny.Client, unacked.ConvKey), []string{"unacknowledged", "held (held)", "recent"})
	equal(t, "message_count", only(t, conversations(s.scout.Client, "").Conversations).MessageCount, 2)
}

func TestRetentionCountsFromApproval(t *testing.T) {
	s := newScene(t, func(cfg *config.Config) { cfg.Parley.Retention = config.Duration(clock.Day) })
	s.nic.SetReplyMode(lab, "scout", "approve")
	ada, held := s.addMember("ada"), s.scout.Send(lab, "long in coming", "@ada")
	s.Clock.Advance(2 * clock.Day)
	s.decide(held.ID, "approve").OK()
	s.Housekeep()
	equal(t, "history", history(ada.Client, held.ConvKey), []string{"long in coming"})
	s.Clock.Advance(clock.Day + time.Second)
	s.Housekeep()
	equal(t, "conversations", len(conversations(ada.Client, "").Conversations), 0)
}
