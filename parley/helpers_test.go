package parley_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/store/feed"
)

type JSON = servertest.JSON

const (
	lab    = "lab"
	labURL = "/v1/parleys/lab"
)

// A scene is a parley, "lab", with its owner @nic and two bots of his.
type scene struct {
	*servertest.Server
	nic          *servertest.Person
	scout, sunny *servertest.Bot
}

func newScene(t *testing.T, changes ...func(*config.Config)) scene {
	t.Helper()
	s := scene{Server: servertest.Start(t, changes...)}
	s.nic = s.AddPerson("nic")
	s.nic.AddParley(lab)
	s.scout, s.sunny = s.nic.AddBot("scout", lab), s.nic.AddBot("sunny", lab)
	return s
}

func (s scene) set(address string, access JSON) parley.Member {
	s.T.Helper()
	return s.nic.Do("PUT "+labURL+"/members/"+address, access).As[parley.Member]()
}

func (s scene) addMember(handle string) *servertest.Person {
	s.T.Helper()
	p := s.AddPerson(handle)
	s.set("@"+handle, JSON{})
	return p
}

func (s scene) configure(settings JSON) {
	s.T.Helper()
	s.nic.Do("PATCH "+labURL+"/settings", settings).OK()
}

func (s scene) decide(id, decision string) *servertest.Response {
	s.T.Helper()
	return s.nic.Do("POST "+labURL+"/messages/"+id+"/"+decision, nil)
}

func (s scene) pending() parley.Pending {
	s.T.Helper()
	return s.nic.Get(labURL + "/pending").As[parley.Pending]()
}

func roster(c *servertest.Client) parley.Roster { return c.Get(labURL).As[parley.Roster]() }

func conversations(c *servertest.Client, query string) parley.Conversations {
	return c.Get(labURL + "/conversations" + query).As[parley.Conversations]()
}

// history returns a conversation's first page, as "text" or "text (status)".
func history(c *servertest.Client, convKey string) (lines []string) {
	for _, m := range c.Get(labURL + "/conversations/" + convKey).As[parley.History]().Messages {
		line := text(m.Envelope)
		if m.Status != parley.StatusDelivered {
			line += " (" + string(m.Status) + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

func inbox(b *servertest.Bot) []feed.Envelope {
	return b.Get("/v1/inbox?after=0").As[struct{ Messages []feed.Envelope }]().Messages
}

func ack(b *servertest.Bot, ids ...string) {
	b.Do("POST /v1/inbox/ack", JSON{"message_ids": ids}).OK()
}

type body struct {
	Text, Type string
	MessageID  string `json:"message_id"`
}

func bodyOf(e feed.Envelope) (b body) {
	_ = json.Unmarshal(e.Body, &b) // a failure shows as an empty text
	return b
}

func text(e feed.Envelope) string { return bodyOf(e).Text }

func texts(list []feed.Envelope) (all []string) {
	for _, e := range list {
		all = append(all, text(e))
	}
	return all
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// only returns the one element of a list.
func only[T any](t testing.TB, list []T) T {
	t.Helper()
	if len(list) != 1 {
		t.Fatalf("want exactly one, got %+v", list)
	}
	return list[0]
}
