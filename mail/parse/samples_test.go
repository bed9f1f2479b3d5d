package parse_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	"example.com/cubby/mail/parse"
)

type sampleFile struct{ Filename, SHA256 string }

// sample is what other parsers agree on. An empty field is not checked.
type sample struct {
	Subject, From string
	FromName      string `json:"from_name"`
	To            []string
	TextContains  string `json:"text_contains"`
	Attachments   []sampleFile
}

func TestPublicSamples(t *testing.T) {
	dir := need.Shared(t, "mail-samples/mime")
	var samples map[string]sample
	if err := json.Unmarshal(readFile(t, dir, "expected.json"), &samples); err != nil {
		t.Fatal(err)
	}
	for name, want := range samples {
		t.Run(name, func(t *testing.T) { want.check(t, parse.Mail(readFile(t, dir, name))) })
	}
}

func (want sample) check(t *testing.T, m *parse.Message) {
	same := func(field, got, want string) {
		if want != "" && squeeze(got) != squeeze(want) {
			t.Errorf("%s = %q, want %q", field, got, want)
		}
	}
	var from parse.Address
	if len(m.From) > 0 {
		from = m.From[0]
	}
	var to []string
	for _, a := range m.To {
		to = append(to, a.Address)
	}
	same("subject", m.Header("Subject"), want.Subject)
	same("from", strings.ToLower(from.Address), strings.ToLower(want.From))
	same("from name", from.Name, want.FromName)
	same("to", strings.ToLower(strings.Join(to, ",")), strings.ToLower(strings.Join(want.To, ",")))
	if piece := squeeze(want.TextContains); !strings.Contains(squeeze(m.Text), piece) && !strings.Contains(squeeze(m.HTML), piece) {
		t.Errorf("the body lacks %q: %.300q", piece, m.Text)
	}
	var files []sampleFile
	for _, a := range m.Attachments {
		files = append(files, sampleFile{a.Filename, fmt.Sprintf("%x", sha256.Sum256(a.Bytes()))})
	}
	for _, file := range want.Attachments {
		if !slices.Contains(files, file) {
			t.Errorf("attachments = %q, want %q among them", files, file)
		}
	}
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
