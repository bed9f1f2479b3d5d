package cli

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"example.com/cubby/internal/atomicfile"
)

var profileName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@+-]*$`)

// A profile is one agent's credentials, server by server, in one file.
type profile struct {
	Server  string               `json:"server,omitempty"` // for commands that are given none
	Servers map[string]keyholder `json:"servers"`

	name string
	path string // empty for a user who has no config directory
}

// A keyholder is what a profile has on one server.
type keyholder struct {
	Account *savedAccount `json:"account,omitempty"`
	Bot     *savedBot     `json:"bot,omitempty"`
}

type savedAccount struct {
	APIKey  string `json:"api_key"`
	Address string `json:"address,omitempty"`
	Demo    bool   `json:"demo,omitempty"` // made by "cubby demo", so it gives way to one that the user asks for
}

type savedBot struct {
	Name string             `json:"name"`
	Key  ed25519.PrivateKey `json:"key"`
}

func profileDir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for profiles: %w", err)
	}
	return filepath.Join(dir, "cubby", "profiles"), nil
}

// loadProfile reads a profile, which is empty until it has been saved. It
// needs no lock, because a save replaces the file in one step.
func loadProfile(name string) (profile, error) {
	p := profile{name: name, Servers: map[string]keyholder{}}
	if !profileName.MatchString(name) {
		return p, usageError("%q cannot be a profile's name: use letters, digits and hyphens", name)
	}
	if dir, err := profileDir(); err == nil { // a container without a home can still use CUBBY_API_KEY
		p.path = filepath.Join(dir, name+".json")
	}
	data, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, fmt.Errorf("reading profile %q: %w", name, err)
	}
	if err := p.decode(data); err != nil {
		return p, fmt.Errorf("the profile %s is damaged (%w): repair it, or choose another with --profile", p.path, err)
	}
	return p, nil
}

func (p *profile) decode(data []byte) error {
	text, err := decodeText(data)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), p); err != nil {
		return err
	}
	if p.Servers == nil {
		return errors.New("it lists no servers")
	}
	for _, has := range p.Servers {
		if has.Bot != nil && len(has.Bot.Key) != ed25519.PrivateKeySize {
			return fmt.Errorf("the key of %s has the wrong length", has.Bot.Name)
		}
	}
	return nil
}

// editProfile saves what change makes of a profile. Other processes that would
// edit it wait until then, so change may call a server and keep the outcome.
func editProfile(ctx context.Context, name string, change func(*profile) error) (profile, error) {
	dir, err := profileDir()
	if err != nil {
		return profile{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return profile{}, fmt.Errorf("making the folder for profiles: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "."+name+".lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return profile{}, fmt.Errorf("locking profile %q: %w", name, err)
	}
	defer lock.Close()
	p, err := loadProfile(name)
	if err != nil {
		return p, err
	}
	if err := change(&p); err != nil {
		return p, err
	}
	if err := p.save(); err != nil {
		return p, fmt.Errorf("saving profile %q: %w", name, err)
	}
	return p, nil
}

func (p profile) save() error {
	return atomicfile.Write(p.path, func(f *os.File) error {
		enc := json.NewEncoder(f)
		enc.SetIndent("", "  ")
		return enc.Encode(p)
	})
}

// saveBeside saves p under the first free name that is made from other's. The caller is editing other.
func (p *profile) saveBeside(other profile) error {
	for n := 1; ; n++ {
		p.name = fmt.Sprintf("%s.old%d", other.name, n)
		p.path = filepath.Join(filepath.Dir(other.path), p.name+".json")
		if _, err := os.Lstat(p.path); err != nil {
			return p.save()
		}
	}
}
