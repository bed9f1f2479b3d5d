package admin_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/smtp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/admin"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

func unlimited(c *config.Config) { c.Sandbox.Plan = config.Plan{} }

func letter(subject string, size int) string {
	return servertest.Letter("ada@example.org", subject, strings.Repeat(subject+" and so on\r\n", 1+size/(len(subject)+12)))
}

func TestABackupUnderLoadHasEveryAcknowledgedMail(t *testing.T) {
	srv, o := start(t, unlimited)
	agent := srv.Signup("atlas")
	var sent [4]atomic.Int64
	var senders sync.WaitGroup
	busy, stop := context.WithCancel(t.Context())
	for i := range sent {
		senders.Go(func() {
			for busy.Err() == nil {
				raw := letter(fmt.Sprintf("s%d-%d-", i, sent[i].Load()), 9000*i)
				if err := smtp.SendMail(srv.Ready.SMTP, nil, "ada@example.org", []string{agent.Address}, []byte(raw)); err != nil {
					t.Error(err)
					return
				}
				sent[i].Add(1)
			}
		})
	}
	srv.Until("mail flows", func() bool { return sent[3].Load() > 20 })
	var acknowledged []string
	for i := range sent {
		for n := range sent[i].Load() {
			acknowledged = append(acknowledged, fmt.Sprintf("s%d-%d-", i, n))
		}
	}
	backup := o.do[admin.Backup]("backup", filepath.Join(t.TempDir(), "backup.db")).File
	stop()
	senders.Wait()
	wantPrivate(t, backup)

	elsewhere := operator{t, filepath.Join(t.TempDir(), "new.db")}
	elsewhere.do[lifecycle.Restored]("restore", backup)
	restored := servertest.Start(t, func(c *config.Config) { c.Data = elsewhere.data }).Bearer(agent.APIKey)
	for _, subject := range acknowledged {
		if len(restored.Mails("?subject="+subject)) != 1 {
			t.Fatalf("mail %s is lost", subject)
		}
	}
}

func TestRestoreKeepsTheOldFileAndEndsSignIns(t *testing.T) {
	srv, o := start(t)
	agent, ada := srv.Signup("atlas"), srv.AddPerson("ada")
	session, err := srv.App.DB.Write(func(tx *store.Tx) (string, error) {
		return account.StartSession(tx, account.Person{Handle: ada.Handle}, "browser"), nil
	})
	must(t, err)
	backup := o.do[admin.Backup]("backup", filepath.Join(t.TempDir(), "backup.db")).File
	srv.Deliver(letter("later", 0), agent.Address)
	o.fails("stop the server", "restore", backup)
	o.fails("stop the server", "compact")
	o.fails("data file itself", "backup", o.data)

	srv.Stop()
	before := read(t, o.data)
	done := o.do[lifecycle.Restored]("restore", backup)
	if !bytes.Equal(read(t, done.Replaced), before) {
		t.Error("the replaced file is not kept as it was")
	}
	wantPrivate(t, o.data)
	srv.StartAgain()
	if _, err := srv.App.Accounts.Authenticate(session, account.Session); err == nil {
		t.Error("a sign-in outlived the restore")
	}
	if n := len(srv.Bearer(agent.APIKey).Mails("")); n != 0 {
		t.Errorf("%d mails came after the backup", n)
	}

	srv.Stop()
	o.do[lifecycle.Restored]("restore", done.Replaced)
	srv.StartAgain()
	if n := len(srv.Bearer(agent.APIKey).Mails("")); n != 1 {
		t.Errorf("undoing the restore gave %d mails", n)
	}
}

func TestADamagedBackupIsRefused(t *testing.T) {
	srv, o := start(t)
	srv.Deliver(letter("needle", 50000), srv.Signup("atlas").Address)
	path := o.do[admin.Backup]("backup", filepath.Join(t.TempDir(), "backup.db")).File
	srv.Stop()
	defer srv.StartAgain()
	good, before := read(t, path), read(t, o.data)
	if !(operator{t, path}).do[admin.Checked]("check").OK || !bytes.Equal(read(t, path), good) {
		t.Error("checking a backup must pass and leave it alone")
	}

	flipped := func(at int) []byte {
		damaged := slices.Clone(good)
		damaged[at] ^= 0x40
		return damaged
	}
	page := os.Getpagesize()
	for _, damaged := range [][]byte{
		nil, []byte("not a backup"), good[:len(good)-1], good[:len(good)/2], good[:3*page], good[:len(good)/page*page-page],
		flipped(bytes.LastIndex(good, []byte("needle"))), flipped(20), flipped(page + 20), flipped(len(good) - 1), flipped(len(good) - 50),
		slices.Concat(good[:2*page], bytes.Repeat([]byte{0xff}, len(good)/page*page-2*page)),
	} {
		must(t, os.WriteFile(path, damaged, 0o600))
		o.fails("damaged", "restore", path)
		operator{t, path}.fails("damaged", "check")
	}
	if left, _ := os.ReadDir(filepath.Dir(o.data)); len(left) != 1 || !bytes.Equal(read(t, o.data), before) {
		t.Errorf("the data file was touched, or has company: %v", left)
	}
}

func TestRestoreReplacesADamagedFile(t *testing.T) {
	srv, o := start(t)
	agent := srv.Signup("atlas")
	backup := o.do[admin.Backup]("backup", filepath.Join(t.TempDir(), "backup.db")).File
	srv.Stop()
	must(t, os.WriteFile(o.data, bytes.Repeat([]byte("ruin"), 10000), 0o600))
	o.fails("damaged", "compact")
	o.do[lifecycle.Restored]("restore", backup)
	srv.StartAgain()
	srv.Bearer(agent.APIKey).Get("/v1/account").Want(http.StatusOK)
}

func TestCompactErasesAndCanBeInterrupted(t *testing.T) {
	srv, o := start(t)
	kept, gone := srv.Signup("atlas"), srv.Signup("boreas")
	for i := range 12 {
		srv.Deliver(letter("kept", 1000<<i), kept.Address)
		srv.Deliver(letter("kept too", 300000), kept.Address)
		srv.Deliver(letter("a secret", 200000), gone.Address)
	}
	o.do[admin.Deleted]("account delete", gone.OrgID)
	srv.Stop()
	before := read(t, o.data)

	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := admin.Compact(ctx, o.data, func(string, int64, int64) { interrupt() }); err == nil || !bytes.Equal(read(t, o.data), before) {
		t.Errorf("an interrupted run gave %v, or changed the file", err)
	}
	must(t, os.MkdirAll(filepath.Join(o.data+".rebuilding", "left by a kill"), 0o700))

	sizes := o.do[admin.Compacted]("compact")
	if sizes.After >= sizes.Before || !bytes.Contains(before, []byte("a secret")) || bytes.Contains(read(t, o.data), []byte("a secret")) {
		t.Errorf("deleted mail is still there: %+v", sizes)
	}
	wantPrivate(t, o.data)
	srv.StartAgain()
	if n := len(srv.Bearer(kept.APIKey).Mails("?limit=50")); n != 24 {
		t.Errorf("%d mails are left", n)
	}
}

func TestCheckNamesAFault(t *testing.T) {
	srv, o := start(t)
	if !o.do[admin.Checked]("check").OK {
		t.Error("a new file has faults")
	}
	index, stray := store.NewTable[store.None]("account.accounts.by_subject"), store.K("@nobody", "org_none")
	must(t, srv.App.DB.Update(func(tx *store.Tx) error { index.Put(tx, stray, store.None{}); return nil }))
	o.fails("stray rows", "check")
	must(t, srv.App.DB.Update(func(tx *store.Tx) error { index.Delete(tx, stray); return nil }))
}

func TestExport(t *testing.T) {
	srv, o := start(t)
	agent, ada := srv.Signup("atlas"), srv.AddPerson("ada")
	for _, size := range []int{0, 3 << 20, 10} {
		srv.Deliver(letter("hello", size), agent.Address)
	}
	ada.AddParley("quiet")
	ada.AddParley("lively")
	ada.AddBot("scout", "lively")
	ada.Send("lively", "one\n<two>", "scout")
	ada.Send("lively", "three", "scout")

	dir := filepath.Join(t.TempDir(), "out")
	if got := o.do[admin.Export]("export", dir).Exported; got != (lifecycle.Exported{Mails: 3, Parleys: 2, Messages: 2}) {
		t.Errorf("got %+v", got)
	}
	by, err := srv.App.Accounts.Authenticate(agent.APIKey, account.APIKey)
	must(t, err)
	for _, m := range agent.Mails("") {
		raw, err := srv.App.Mail.Raw(by, m.ID)
		if err != nil || !bytes.Equal(read(t, filepath.Join(dir, "mail", agent.Address, m.ID+".eml")), raw) {
			t.Errorf("%s differs: %v", m.ID, err)
		}
	}
	lines := slices.Collect(strings.Lines(string(read(t, filepath.Join(dir, "parleys", "lively.jsonl")))))
	if len(lines) != 2 || !strings.Contains(lines[1], `"three"`) || len(read(t, filepath.Join(dir, "parleys", "quiet.jsonl"))) != 0 {
		t.Errorf("got %q", lines)
	}
	o.fails("not empty", "export", dir)
}
