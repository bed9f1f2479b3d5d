package trials_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/client"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/pow"
)

// letter returns a mail of about size bytes, each line of which depends on its subject.
func letter(subject string, size int) []byte {
	raw := []byte(st.Letter("ada@example.org", subject, "Your verification code is 482913."))
	for len(raw) < size {
		raw = fmt.Appendf(raw, ".%s has come as far as byte %d, and goes on for a while yet.\r\n", subject, len(raw))
	}
	return raw
}

// withAttachment returns a mail of about size bytes, nearly all of them a file.
func withAttachment(size int) []byte {
	line := []byte(strings.Repeat("Q3ViYnkh", 9) + "\r\n")
	return fmt.Appendf(nil, "From: ada@example.org\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nHere it is.\r\n"+
		"--b\r\nContent-Type: application/pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n%s--b--\r\n", bytes.Repeat(line, size/len(line)))
}

// mailing sends each mail to two accounts. The first acknowledges and deletes some.
type mailing struct {
	user
	record
	first, second client.SignedUp
	sizes         map[string]int
}

func (w *workload) newMailing() *mailing {
	m := &mailing{user: w.newUser(), first: w.signup(), second: w.signup(), sizes: map[string]int{}}
	check(w.t, only(w.as(m.first.APIKey).ChangeAccount(w.t.Context(), client.AccountChange{MailEvents: new(true)})))
	return m
}

func (m *mailing) step() error {
	ctx, first, label := m.t.Context(), m.as(m.first.APIKey), m.nextLabel()
	m.sizes[label] = []int{200, 4 << 10, 4 << 10, 20 << 10, 150 << 10}[m.dice.IntN(5)] // in a page, a bucket, a spool file
	if err := m.change(label, "first second feed ", func() error {
		return m.deliver(letter(label, m.sizes[label]), m.first.Inbox.Address, m.second.Inbox.Address)
	}); err != nil {
		return err
	}
	got, err := first.WaitForMail(ctx, client.Wait{Require: client.RequireCode}, 0)
	if err != nil {
		return err
	}
	switch id := got.Messages[0].ID; m.dice.IntN(3) {
	case 0:
		return m.change(label, "first second ", func() error { return only(first.Ack(ctx, id)) })
	case 1:
		return m.change(label, "second ", func() error { return first.DeleteMail(ctx, id) })
	}
	return nil
}

func (m *mailing) verify() {
	found := map[string]string{}
	m.list(found, "first ", m.as(m.first.APIKey))
	m.list(found, "second ", m.as(m.second.APIKey))
	for _, event := range m.feed(m.as(m.first.APIKey)) {
		mail, _ := event.Email()
		found[mail.Subject] += "feed "
	}
	m.compare(m.t, found)
}

func (m *mailing) list(found map[string]string, place string, c *client.Client) {
	for page := (client.MailList{HasMore: true}); page.HasMore; {
		var err error
		page, err = c.ListMail(m.t.Context(), client.Filter{}, client.Page{Limit: 100, Cursor: page.NextCursor})
		check(m.t, err)
		for _, mail := range page.Messages {
			found[mail.Subject] += place
			if raw, err := c.RawMail(m.t.Context(), mail.ID); !bytes.Equal(raw, letter(mail.Subject, m.sizes[mail.Subject])) {
				m.t.Fatalf("%s came back changed, with %d bytes: %v", mail.Subject, len(raw), err)
			}
		}
	}
}

func (m *mailing) leave() {
	check(m.t, m.as(m.first.APIKey).DeleteAccount(m.t.Context()))
	check(m.t, m.as(m.second.APIKey).DeleteAccount(m.t.Context()))
}

// joining signs up again and again. Some accounts get more mail than one
// transaction deletes, and are then deleted.
type joining struct {
	user
	record
	accounts []client.SignedUp
	spent    [][]byte // the signups that passed since the last verify
}

func (w *workload) newJoining() *joining { return &joining{user: w.newUser()} }

func (j *joining) step() error {
	var task account.Challenge
	if err := j.call(http.MethodGet, "/v1/signup/challenge", nil, &task); err != nil {
		return err
	}
	nonce, err := pow.Solve(j.t.Context(), task.Challenge, task.Difficulty)
	if err != nil {
		return err
	}
	var a client.SignedUp
	signup := fmt.Appendf(nil, `{"challenge": %q, "nonce": %q}`, task.Challenge, nonce)
	if err := j.call(http.MethodPost, "/v1/signup", signup, &a); err != nil {
		return err
	}
	j.accounts, j.spent = append(j.accounts, a), append(j.spent, signup)
	_ = j.change(a.OrgID, "key address ", func() error { return nil })
	if j.dice.IntN(5) > 0 {
		return nil
	}
	for range 3 {
		if err := j.deliver(letter(j.nextLabel(), 200), tagged(a.Inbox.Address, 70)...); err != nil {
			return err
		}
	}
	return j.change(a.OrgID, "", func() error { return j.as(a.APIKey).DeleteAccount(j.t.Context()) })
}

// tagged returns n different addresses of one inbox.
func tagged(address string, n int) []string {
	return numbered(strings.Replace(address, "@", "+%d@", 1), n)
}

func numbered(format string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf(format, i)
	}
	return list
}

func (j *joining) call(method, path string, body []byte, out any) error {
	r, err := http.NewRequest(method, j.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	return exchange(r, out)
}

// exchange makes a request, and decodes its answer or returns its refusal.
func exchange(r *http.Request, out any) error {
	res, err := http.DefaultClient.Do(r)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if err != nil {
		return err
	}
	if res.StatusCode/100 == 2 {
		return json.Unmarshal(body, out)
	}
	refused := &client.Error{Message: res.Status}
	_ = json.Unmarshal(body, refused)
	return refused
}

func (j *joining) verify() {
	found := map[string]string{}
	for _, a := range j.accounts {
		if inboxes, err := j.as(a.APIKey).Inboxes(j.t.Context()); client.ErrorCode(err) != "unauthorized" {
			check(j.t, err)
			found[a.OrgID] += strings.Repeat("key ", len(inboxes))
		}
		if c, err := j.beginMail(a.Inbox.Address); !answered(err) {
			check(j.t, err)
			check(j.t, c.Close())
			found[a.OrgID] += "address "
		}
	}
	j.compare(j.t, found)
	for _, signup := range j.spent {
		if err := j.call(http.MethodPost, "/v1/signup", signup, new(struct{})); client.ErrorCode(err) != "pow_reused" {
			j.t.Fatalf("a spent challenge got: %v", err)
		}
	}
	j.spent = nil
}

func (j *joining) leave() {
	for _, a := range j.accounts {
		if j.states[a.OrgID] != "" {
			check(j.t, j.as(a.APIKey).DeleteAccount(j.t.Context()))
		}
	}
}
