package trials_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/internal/need"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/store"
)

var keep = flag.String("keep", "", "write today's data file to testdata/`name`.db.json.gz")

// TestTodaysDataFileHasEveryTable always makes the file and reads it back, so
// that a new table cannot be forgotten. Only -keep saves it.
func TestTodaysDataFileHasEveryTable(t *testing.T) {
	t.Parallel()
	relay := st.StartRelay(t, st.RelayOptions{})
	relay.Stop()
	w := &writing{Server: st.Start(t, keepsakeSettings, st.LoopbackWebhooks, relay.Use), t: t}
	w.askForCertificate()
	w.addPeople()
	w.addMail()
	w.addParley()
	w.addTokens()
	w.addDeletions()
	w.addWebhooks()
	w.recordAnswers()
	for _, table := range declaredTables(t) {
		if !w.has(table) {
			t.Errorf("%s is empty: have this test make one of its records", table)
		}
	}

	w.k.Written, w.k.Probes = w.Clock.Now(), append(w.k.Probes, w.changes...)
	w.k.Data = w.stoppedFile()
	if w.k.try(t); *keep != "" && !t.Failed() {
		var file bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&file, gzip.BestCompression)
		check(t, json.NewEncoder(zip).Encode(w.k))
		check(t, zip.Close())
		check(t, os.WriteFile(filepath.Join(need.Root(t), "testdata", *keep+".db.json.gz"), file.Bytes(), 0o644))
	}
}

// declaredTables finds the tables' names in the source.
func declaredTables(t *testing.T) (names []string) {
	declaration, root := regexp.MustCompile(`= (?:store\.)?New\w+(?:\[.*\])?\("([a-z_]+\.[a-z_.]+)"\)`), os.DirFS(need.Root(t))
	check(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			names = append(names, string(match[1]))
		}
		return err
	}))
	if len(names) < 50 {
		t.Errorf("only these tables were found: %v", names)
	}
	return names
}

// writing is a keepsake being made.
type writing struct {
	*st.Server
	t       *testing.T
	k       keepsake
	changes []probe // they show what no read does, and so come last

	ada          *st.Person
	browser      *st.Client
	agent, guest *st.Agent
	sunny, scout *st.Bot
}

func (w *writing) has(table string) (found bool) {
	check(w.t, w.App.DB.View(func(tx *store.Tx) error {
		for range store.NewBlobs(table).Keys(tx) {
			found = true
		}
		return nil
	}))
	return found
}

func (w *writing) probe(c *st.Client, request string, body any, status int) probe {
	p := probe{Header: c.Header.Clone(), Request: request, Status: status}
	if c.Token != "" {
		p.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for _, bot := range []*st.Bot{w.sunny, w.scout} {
		if bot != nil && bot.Client == c {
			p.Bot = bot.Name
		}
	}
	if text, ok := body.(string); ok {
		p.Body = text
	} else if body != nil {
		data, _ := json.Marshal(body)
		p.Body = string(data)
	}
	return p
}

// note makes a request that gets the same answer whenever it is made.
func (w *writing) note(c *st.Client, request string, body any) *st.Response {
	res := c.Do(request, body)
	if res.Status/100 != 2 {
		w.t.Errorf("%s: %s", request, res.Body)
	}
	p := w.probe(c, request, body, res.Status)
	p.Answer = string(res.Body)
	w.k.Probes = append(w.k.Probes, p)
	return res
}

// promise says how a request will be answered, and leaves making it to the reader.
func (w *writing) promise(c *st.Client, request string, body any, status int, code string) {
	p := w.probe(c, request, body, status)
	if code != "" {
		p.Answer = `{"code": "` + code + `"}`
	}
	w.changes = append(w.changes, p)
}

// stoppedFile returns the data file as a clean stop leaves it.
func (w *writing) stoppedFile() []byte {
	file := w.Config.Data
	w.Config.Data += ".empty" // the harness wants a server until the test ends
	w.Restart()
	data, err := os.ReadFile(file)
	check(w.t, err)
	return data
}
