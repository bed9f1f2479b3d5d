package trials

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

var samplesDir = flag.String("samples", "", "score the mail in this `folder`: mime, codes and replies, each with an expected.json")

// expected is what a sample should give. What is absent is not checked.
type expected struct {
	Subject, From *string
	FromName      *string `json:"from_name"`
	To            []string
	TextContains  *string `json:"text_contains"`
	Attachments   []file
	ReplyContains *string `json:"reply_contains"`
	ReplyLacks    *string `json:"reply_lacks"`
	Code, Link    maybe
}

type file struct{ Filename, SHA256 string }

// maybe tells an absent key from null, which it reads as "".
type maybe struct {
	checked bool
	value   string
}

func (m *maybe) UnmarshalJSON(data []byte) error {
	m.checked = true
	return json.Unmarshal(data, &m.value)
}

// A sample is a mail that has gone in by SMTP and come out of the API.
type sample struct {
	name  string
	want  expected
	got   mail.Message
	files []file
}

func receiveSamples(t *testing.T, set string) (samples []sample) {
	dir := *samplesDir
	if dir == "" {
		dir = need.Shared(t, "mail-samples")
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(need.Root(t), dir)
	}
	var wants map[string]expected
	if err := json.Unmarshal(readFile(t, filepath.Join(dir, set, "expected.json")), &wants); err != nil {
		t.Fatal(err)
	}
	srv := st.Start(t, st.Throwaway) // which has no quotas
	agent := srv.Signup("scorer")
	for name, want := range wants {
		raw := readFile(t, filepath.Join(dir, set, name))
		srv.Deliver(string(raw), agent.Address)
		path := "/v1/messages/" + agent.Mails("?limit=1")[0].ID
		if !bytes.Equal(agent.Get(path+"/raw").Body, raw) {
			t.Errorf("%s did not come back byte for byte", name)
		}
		s := sample{name: name, want: want, got: agent.Get(path + "?include=html").As[mail.Message]()}
		for _, a := range s.got.Attachments {
			sum := sha256.Sum256(agent.Get(path + "/attachments/" + a.ID).OK().Body)
			s.files = append(s.files, file{text(a.Filename), hex.EncodeToString(sum[:])})
		}
		samples = append(samples, s)
	}
	return samples
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func has(s string, piece *string) bool { return strings.Contains(squeeze(s), squeeze(*piece)) }

// score fails the test unless percent of the samples that judge counts are right.
func score(t *testing.T, what string, percent int, samples []sample, judge func(sample) (counts, right bool)) {
	t.Helper()
	total, missed := 0, []string{}
	for _, s := range samples {
		if counts, right := judge(s); counts {
			if total++; !right {
				missed = append(missed, s.name)
			}
		}
	}
	t.Logf("%s: %d of %d %v", what, total-len(missed), total, missed)
	if total == 0 || (total-len(missed))*100 < total*percent {
		t.Errorf("%s: below the mark of %d%%", what, percent)
	}
}

func TestSamplesOfMIME(t *testing.T) {
	score(t, "wholly right", 98, receiveSamples(t, "mime"), func(s sample) (bool, bool) {
		want, got := s.want, s.got
		same := func(want, got *string) bool { return want == nil || squeeze(*want) == squeeze(text(got)) }
		return true, same(want.Subject, got.Subject) && same(want.FromName, got.FromName) &&
			(want.From == nil || strings.EqualFold(*want.From, text(got.From))) &&
			(want.To == nil || slices.EqualFunc(want.To, got.To, strings.EqualFold)) &&
			(want.TextContains == nil || has(got.Text, want.TextContains) || has(text(got.HTML), want.TextContains)) &&
			!slices.ContainsFunc(want.Attachments, func(f file) bool { return !slices.Contains(s.files, f) })
	})
}

func TestSamplesOfCodes(t *testing.T) {
	samples, bare := receiveSamples(t, "codes"), strings.NewReplacer(" ", "", "-", "")
	rightCode := func(s sample) bool {
		otp := s.got.Extracted.OTP
		return otp == nil && s.want.Code.value == "" || otp != nil && bare.Replace(otp.Value) == bare.Replace(s.want.Code.value)
	}
	rightLink := func(s sample) bool {
		link := s.got.Extracted.PrimaryLink
		return link == nil && s.want.Link.value == "" || link != nil && link.URL == s.want.Link.value
	}
	score(t, "codes found", 95, samples, func(s sample) (bool, bool) { return s.want.Code.value != "", rightCode(s) })
	score(t, "no wrong code", 100, samples, func(s sample) (bool, bool) { return s.want.Code.checked, s.got.Extracted.OTP == nil || rightCode(s) })
	score(t, "links found", 90, samples, func(s sample) (bool, bool) { return s.want.Link.value != "", rightLink(s) })
	score(t, "no link where there is none", 90, samples, func(s sample) (bool, bool) { return s.want.Link == maybe{checked: true}, rightLink(s) })
	score(t, "low injection risk", 100, samples, func(s sample) (bool, bool) { return true, s.got.InjectionRisk == "low" })
}

func TestSamplesOfReplies(t *testing.T) {
	score(t, "replies", 93, receiveSamples(t, "replies"), func(s sample) (bool, bool) {
		return true, (s.want.ReplyContains == nil || has(s.got.ReplyText, s.want.ReplyContains)) &&
			(s.want.ReplyLacks == nil || !has(s.got.ReplyText, s.want.ReplyLacks))
	})
}
