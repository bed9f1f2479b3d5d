package parley_test

import (
	"strings"
	"testing"

	"example.com/cubby/internal/servertest"
)

func TestOwnersAreToldWhatWaitsForThem(t *testing.T) {
	t.Parallel() // it waits while the burst is gathered
	s := newScene(t, servertest.LoopbackWebhooks)
	s.configure(JSON{"loop_limit": 1})
	s.nic.SetReplyMode(lab, "scout", "approve")
	phone := s.NewReceiver()
	s.nic.Do("PUT /v1/me/notify", JSON{"url": phone.URL}).OK()

	s.sunny.Send(lab, "secret", "scout")
	s.sunny.Say(lab, "secret", "scout").Want(429)
	s.sunny.Say(lab, "secret", "scout").Want(429)
	s.scout.Send(lab, "secret", "@nic")
	s.nic.AddBot("guest").Do("POST "+labURL+"/join", JSON{"reason": "secret"}).OK()

	var told string
	for !t.Failed() && !strings.Contains(told, "guest asks to join lab") {
		told += string(phone.Next().Body)
	}
	for text, times := range map[string]int{
		"The loop limit has stopped a conversation of scout, sunny in lab": 1,
		"A message from scout is waiting for approval in lab":              1,
		"times":  0,
		"secret": 0,
	} {
		if strings.Count(told, text) != times {
			t.Errorf("%q should have %q %d times", told, text, times)
		}
	}
}
