package cli_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/cubby/cli"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server"
)

func TestSignupSavesAPrivateProfileAndNeverOverwritesIt(t *testing.T) {
	d := newDesk(t)
	d.cubby("status").exits(1, "no API key", "cubby signup")
	d.cubby("signup --name admin").exits(1, "name_reserved", "Choose another name")
	made := d.cubby("signup --name Atlas").prints("atlas-", d.URL+"/claim/")
	key := d.cubby("key").line()
	made.check(!strings.Contains(made.stdout+made.stderr, key), "no key")
	if info, err := os.Stat(d.profilePath("default")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the profile is %v, %v", info, err)
	}

	d.cubby("signup").exits(1, "already has the key of atlas-", "--profile", "--replace")
	d.cubby("signup --replace --name admin").exits(1)
	d.cubby("key").printsOnly(key)
	d.cubby("signup --replace --name second").exits(0, `to profile "default.old1"`)
	d.cubby("signup --replace --name third").exits(0, `to profile "default.old2"`)
	d.cubby("--profile default.old1 key").printsOnly(key)
	d.cubby("profiles").prints("atlas-", "second-", "third-")
}

func TestProfileKeepsServersApartAndRemembersTheLast(t *testing.T) {
	d, other := newDesk(t), servertest.Start(t)
	here := d.signup("--name here")
	d.cubby("status --url "+other.URL).exits(1, "no API key for "+other.URL, "can also call "+d.URL)
	d.cubby("signup --name there --url "+other.URL).exits(0, "now calls "+other.URL)
	d.cubby("status").prints(here)
	d.cubby("inboxes --url " + strings.ToUpper(d.URL) + "/").prints(here)
	if d.cubby("profiles").prints(other.URL + " (default)"); t.Failed() {
		return
	}
	t.Setenv("CUBBY_URL", "")
	d.cubby("status").prints("there-", other.URL)
}

func TestKeyComesFromTheEnvironmentBeforeTheProfile(t *testing.T) {
	d := newDesk(t)
	agent := d.Signup("atlas")
	t.Setenv("CUBBY_API_KEY", agent.APIKey+"\r\n")
	d.cubby("signup --name saved").exits(0, "CUBBY_API_KEY is set")
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		d.cubby("inboxes").prints(agent.Address)
		t.Setenv(name, "")
	}
	d.cubby("demo").exits(0, agent.Address)
	t.Setenv("CUBBY_API_KEY", "wrong")
	d.cubby("inboxes").exits(1, "does not know the key in CUBBY_API_KEY")
}

func TestLoginTakesAKeyAsEditorsSaveIt(t *testing.T) {
	d := newDesk(t)
	agent := d.Signup("atlas")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(agent.APIKey+"\r\n", ""), "\x00") + "\x00"
	for i, saved := range []string{agent.APIKey, "\ufeff" + agent.APIKey + "\r\n", utf16} {
		t.Setenv("CUBBY_PROFILE", strconv.Itoa(i))
		d.typing(saved).cubby("login").prints(agent.Address)
		d.typing(saved).cubby("login").prints()
		d.cubby("key").printsOnly(agent.APIKey)
	}
	d.typing("").cubby("login").exits(2, "API key alone")
	d.typing("wrong").cubby("login --replace").exits(1, "not saved")
	d.typing(d.Signup("other").APIKey).cubby("login").exits(1, "already has")
}

func TestDamagedProfileIsNamedAndLeftAlone(t *testing.T) {
	d := newDesk(t)
	d.signup("")
	for _, damage := range []string{"", `{"servers":`, `{"servers":null}`, `{"servers":{"x":{"bot":{"key":"AAAA"}}}}`} {
		if err := os.WriteFile(d.profilePath("default"), []byte(damage), 0o600); err != nil {
			t.Fatal(err)
		}
		d.cubby("signup --replace").exits(1, d.profilePath("default")+" is damaged")
		d.wantFile(d.profilePath("default"), damage)
	}
}

func TestThirtySignupsForOneProfileMakeOneAccount(t *testing.T) {
	d := newDesk(t)
	var made atomic.Int32
	d.crowd(func(int) {
		if r := d.cubby("signup"); r.code == 0 {
			made.Add(1)
		} else {
			r.exits(1, "already has")
		}
	})
	if made.Load() != 1 {
		t.Errorf("%d signups succeeded", made.Load())
	}
}

func TestThirtyAgentsEachGetTheirOwnCode(t *testing.T) {
	d := newDesk(t, servertest.Throwaway)
	d.crowd(func(i int) {
		profile, code := fmt.Sprintf("--profile agent-%d", i), strconv.Itoa(481000+i)
		d.mailCode(d.signup(profile), code)
		d.cubby("wait --code " + profile).printsOnly(code)
	})
	t.Setenv("CUBBY_API_KEY", d.Ready.APIKey)
	d.crowd(func(i int) {
		address, code := fmt.Sprintf("qa+%d@example.com", i), strconv.Itoa(592000+i)
		d.mailCode(address, code)
		d.cubby("wait --code --inbox " + address).printsOnly(code)
	})
}

func (r transcript) printsACode() transcript {
	r.t.Helper()
	return r.check(r.code == 0 && regexp.MustCompile(`^\d{6}\n$`).MatchString(r.stdout), "a code")
}

func TestThirtyDemosShareOneAccount(t *testing.T) {
	d := newDesk(t)
	d.crowd(func(int) { d.cubby("demo").printsACode() })
	d.cubby("status").prints("30 of 1000")
}

func TestDemoUsesTheThrowawayKey(t *testing.T) {
	d := newDesk(t, servertest.Throwaway)
	t.Setenv("CUBBY_API_KEY", d.Ready.APIKey)
	d.cubby("demo").printsACode()
	d.cubby("demo --json").prints(`"code":"`)
	d.cubby("profiles --json").printsOnly(`{"profiles":[]}`)
}

func TestDemoOutlivesItsAccount(t *testing.T) {
	d := newDesk(t)
	d.cubby("demo").printsACode()
	d.loseData()
	d.cubby("demo").printsACode().exits(0, `to profile "default.old1"`)
	d.Clock.Advance(8 * 24 * time.Hour)
	d.cubby("demo").printsACode().exits(0, `to profile "default.old2"`)

	d.cubby("signup --name atlas").exits(0, `to profile "default.old3"`)
	key := d.cubby("key").line()
	d.cubby("demo").printsACode().exits(0, "atlas-")
	d.loseData()
	for range 2 {
		d.cubby("demo").printsACode().exits(0, `the demo uses profile "demo"`, "--profile demo")
	}
	d.cubby("key").printsOnly(key)
	d.cubby("status").exits(1, "no longer knows the key", "signup --replace")
}

func TestDemoWaitsForAServerThatIsStarting(t *testing.T) {
	d := newDesk(t)
	early, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	cfg := d.Config
	cfg.HTTP.Listen, cfg.Data = early.Addr().String(), filepath.Join(t.TempDir(), "late.db")
	ended := make(chan transcript)
	go func() { ended <- d.cubby("demo --url http://" + cfg.HTTP.Listen) }()
	if firstTry, err := early.Accept(); err == nil {
		_, _ = early.Close(), firstTry.Close()
	}
	late, err := server.Start(cfg, server.Options{NoSync: true})
	if err != nil {
		t.Fatal(err)
	}
	defer late.Close()
	(<-ended).printsACode()
}

func TestDemoFindsTheLocalServerWhenTheProfilesIsGone(t *testing.T) {
	d := newDesk(t)
	local := servertest.Start(t)
	cli.SetDefaultServer(t, local.URL)
	d.signup("--name far")
	key := d.cubby("key").line()
	t.Setenv("CUBBY_URL", "")
	d.cubby("demo").printsACode().exits(0, "far-")

	d.Restart() // on other ports
	for _, inEnvironment := range []string{"", key} {
		t.Setenv("CUBBY_API_KEY", inEnvironment)
		d.cubby("demo").printsACode().exits(0, "does not answer", "--url "+local.URL)
	}
	d.cubby("demo --url "+local.URL).printsACode().exits(0, "CUBBY_API_KEY has no account")
	t.Setenv("CUBBY_API_KEY", "")
	d.cubby("key").printsOnly(key)
}

func TestServeSuggestsADemoThatReachesIt(t *testing.T) {
	d := newDesk(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	url, stopped := "http://"+free.Addr().String(), *d
	cli.SetDefaultServer(t, url)
	ctx, stop := context.WithCancel(d.ctx)
	stop()
	stopped.ctx = ctx
	serve := func() transcript {
		return stopped.cubby("serve --throwaway --smtp 127.0.0.1:0 --http " + free.Addr().String())
	}

	serve().prints("cubby demo --url " + url)
	t.Setenv("CUBBY_URL", "")
	serve().prints("cubby demo\n")
	d.signup("--url " + d.URL)
	serve().prints("cubby demo --url " + url)
}

func TestDemoSaysWhyItCannotSignUp(t *testing.T) {
	newDesk(t, func(cfg *config.Config) { cfg.Signup.Enabled = false }).cubby("demo").exits(1, "signups_disabled")
}
