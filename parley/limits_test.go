package parley_test

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"example.com/cubby/internal/servertest"
)

// atOnce makes n requests together, and counts their statuses.
func atOnce(n int, request func(i int) (status int)) map[int]int {
	var (
		mu     sync.Mutex
		all    sync.WaitGroup
		counts = map[int]int{}
	)
	for i := range n {
		all.Go(func() {
			status := request(i)
			mu.Lock()
			defer mu.Unlock()
			counts[status]++
		})
	}
	all.Wait()
	return counts
}

func TestTheRateLimitIsExact(t *testing.T) {
	for _, limit := range []int{60, 150} {
		s := newScene(t)
		s.configure(JSON{"loop_limit": 0, "bot_rate_per_min": limit})
		s.scout.Say(lab, "a refusal uses no quota", "nobody").Want(403)
		equal(t, "statuses", atOnce(limit+20, func(int) int { return s.scout.Say(lab, "hi", "sunny").Status }), map[int]int{200: limit, 429: 20})

		s.Restart()
		s.scout.Do("DELETE "+labURL+"/members/scout", nil).OK()
		s.nic.Admit(s.scout, lab)
		res := s.scout.Say(lab, "hi", "@nic")
		wait := res.Refused(429, "rate_limited").RetryAfter
		equal(t, "Retry-After", res.Header.Get("Retry-After"), strconv.Itoa(wait))
		s.sunny.Send(lab, "each bot has its own", "scout")
		s.Clock.Advance(time.Duration(wait) * time.Second)
		s.scout.Send(lab, "hi", "sunny")
	}
}

func TestTheLoopLimitIsExact(t *testing.T) {
	s := newScene(t)
	pair := []*servertest.Bot{s.scout, s.sunny}
	chatter := func() map[int]int {
		return atOnce(25, func(i int) int { return pair[i%2].Say(lab, "and you?", pair[1-i%2].Name, "@nic").Status })
	}
	equal(t, "at first", chatter(), map[int]int{200: 10, 429: 15})
	s.Restart()
	s.nic.Send(lab, "this is another conversation", "scout")
	s.scout.Say(lab, "hi", "sunny", "@nic").Refused(429, "loop_limit")
	equal(t, "tripped", only(t, s.pending().Loops).Participants, []string{"@nic", "scout", "sunny"})

	s.nic.Send(lab, "carry on", "scout", "sunny")
	equal(t, "tripped after a person wrote", len(s.pending().Loops), 0)
	equal(t, "after a person wrote", chatter(), map[int]int{200: 10, 429: 15})
}

func TestTheLoopWindowSlides(t *testing.T) {
	s := newScene(t)
	s.configure(JSON{"loop_limit": 2, "loop_window_min": 600})
	s.nic.SetReplyMode(lab, "sunny", "approve")
	s.scout.Send(lab, "one", "sunny")
	s.Clock.Advance(4 * time.Hour)
	s.sunny.Send(lab, "held, and counted", "scout")

	wait := time.Duration(s.scout.Say(lab, "three", "sunny").Refused(429, "loop_limit").RetryAfter) * time.Second
	equal(t, "retry_after", wait.Round(time.Hour), 6*time.Hour)
	s.Clock.Advance(wait)
	s.scout.Send(lab, "three", "sunny")
	s.scout.Say(lab, "four", "sunny").Refused(429, "loop_limit")
}

func TestResume(t *testing.T) {
	s := newScene(t)
	s.configure(JSON{"loop_limit": 1})
	sent := s.scout.Send(lab, "one", "sunny")
	ack(s.sunny, sent.ID)
	equal(t, "tripped before any refusal", len(s.pending().Loops), 0)
	s.sunny.Say(lab, "two", "scout").Refused(429, "loop_limit")

	resume := "POST " + labURL + "/conversations/" + sent.ConvKey + "/resume"
	s.sunny.Do(resume, nil).Refused(403, "forbidden")
	s.addMember("ada").Do(resume, nil).Refused(403, "forbidden")
	s.nic.Do(resume, nil).OK()
	s.nic.Do(resume, nil).OK()
	for _, b := range []*servertest.Bot{s.scout, s.sunny} {
		n := only(t, inbox(b))
		equal(t, "notice", []string{n.From, n.SenderType, n.ConvKey, bodyOf(n).Type}, []string{"system", "system", sent.ConvKey, "loop_resumed"})
	}
	s.sunny.Send(lab, "two", "scout")
	equal(t, "history", history(s.scout.Client, sent.ConvKey), []string{"one", "two"})
}

func TestSettings(t *testing.T) {
	s := newScene(t)
	for _, bad := range []JSON{{"loop_limit": -1}, {"loop_window_min": 0}, {"loop_limit": 5, "bot_rate_per_min": 1_000_001}, {"loop": 3}} {
		s.nic.Do("PATCH "+labURL+"/settings", bad).Refused(400, "invalid_request")
	}
	equal(t, "settings", string(s.scout.Get(labURL+"/settings").OK().Body), `{"loop_limit":10,"loop_window_min":10,"bot_rate_per_min":60}`+"\n")
}
