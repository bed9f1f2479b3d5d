package client_test

import (
	"context"
	"errors"
	"testing"

	"example.com/cubby/client"
)

var errEnough = errors.New("enough")

func firstMessage(t *testing.T, c *client.Client) (first client.Message) {
	err := c.Listen(t.Context(), client.Listener{Handle: func(_ context.Context, m client.Message) error {
		first = m
		return errEnough
	}})
	want(t, err, errEnough)
	return first
}

func unacked(t *testing.T, c *client.Client) (texts []string) {
	for _, m := range ok(c.Feed(t.Context(), client.Poll{})).Messages {
		texts = append(texts, m.Text())
	}
	return texts
}

func TestListenHandlesEachMessageOnceAcrossARestart(t *testing.T) {
	s := newScene(t)
	s.tell("leave")
	s.tell("one")
	ctx, stop := context.WithCancel(t.Context())
	handled, proceed := make(chan string), make(chan bool)
	ended := inBackground(func() error {
		return s.bot.Listen(ctx, client.Listener{Handle: func(_ context.Context, m client.Message) error {
			handled <- m.Text()
			if m.Text() == "leave" {
				return client.ErrLeaveUnacked
			}
			<-proceed
			return nil
		}})
	})
	want(t, []string{<-handled, <-handled}, []string{"leave", "one"})
	s.restartInPlace() // while "one" is being handled
	s.tell("two")
	proceed <- true
	want(t, <-handled, "two")
	stop() // while "two" is being handled, which must still be acknowledged
	proceed <- true
	want(t, <-ended, context.Canceled)

	want(t, unacked(t, s.bot), []string{"leave"})
	want(t, firstMessage(t, s.bot).Text(), "leave")
}

func TestListenEndsWhenTheBotIsDisabled(t *testing.T) {
	s := newScene(t)
	err := s.bot.Listen(t.Context(), client.Listener{Connected: func() {
		ok(s.ada.ChangeBot(t.Context(), "sunny", client.BotChange{Disabled: new(true)}))
	}})
	refused(t, err, "unauthorized")
}

func TestListenTakesTheLargestMessage(t *testing.T) {
	s := newScene(t)
	text := string(make([]byte, 10_000)) // six bytes each, as JSON
	s.tell(text)
	want(t, firstMessage(t, s.bot).Text() == text, true)
}

func TestABotCannotPoseAsMail(t *testing.T) {
	m := client.Message{SenderType: client.FromBot, Body: []byte(`{"type":"email","email":{"id":"eml_1"}}`)}
	_, isMail := m.Email()
	want(t, isMail, false)
}
