package cli

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"example.com/cubby/client"
)

const defaultProfile = "default"

var defaultServer = "http://127.0.0.1:8025" // a test puts its own here

// target is the flags that say whom an agent command calls, and as whom.
type target struct {
	URL     given `name:"url" placeholder:"URL" help:"The server ($$CUBBY_URL). By default the profile's, or else http://127.0.0.1:8025."`
	Profile given `placeholder:"NAME" help:"Which saved credentials to use ($$CUBBY_PROFILE). Give each agent its own."`
}

// An identity is the server that a command calls, and the credentials for it.
type identity struct {
	URL    string
	APIKey string           // empty if there is none
	Bot    *client.Identity // nil if there is none

	connect    func(url, key string) *client.Client
	profile    profile
	remembered bool   // URL is the profile's
	keyFromEnv bool   // APIKey is $CUBBY_API_KEY
	advice     string // for when the server refuses the credential in use
}

// identity settles the server and the credentials from the flags, the
// environment and the profile, in that order. It calls no server, and it
// returns a saved credential only for the server that it was saved for.
func (e *env) identity() (*identity, error) {
	p, err := loadProfile(cmp.Or(string(e.target.Profile), os.Getenv("CUBBY_PROFILE"), defaultProfile))
	if err != nil {
		return nil, err
	}
	chosen := cmp.Or(string(e.target.URL), os.Getenv("CUBBY_URL"))
	id := &identity{connect: e.connect, profile: p, remembered: chosen == "" && p.Server != ""}
	if id.URL, err = canonicalServer(cmp.Or(chosen, p.Server, defaultServer)); err != nil {
		return nil, err
	}
	saved := p.Servers[id.URL]
	if id.APIKey = strings.TrimSpace(os.Getenv("CUBBY_API_KEY")); id.APIKey != "" {
		id.keyFromEnv = true
	} else if saved.Account != nil {
		id.APIKey = saved.Account.APIKey
	}
	if saved.Bot != nil {
		id.Bot = &client.Identity{Name: saved.Bot.Name, Key: saved.Bot.Key}
	}
	e.called = id
	return id, nil
}

// canonicalServer returns the one spelling under which a server's credentials are kept.
func canonicalServer(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", usageError("the server's URL must look like https://agents.example.com or %s", defaultServer)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

func (id *identity) anonymous() *client.Client { return id.connect(id.URL, "") }

// mailClient returns a client with the API key.
func (e *env) mailClient() (*client.Client, error) {
	id, err := e.identity()
	if err != nil {
		return nil, err
	}
	return id.asAccount()
}

func (id *identity) asAccount() (*client.Client, error) {
	switch {
	case id.APIKey == "":
		return nil, id.lacks("API key", `Run "cubby signup" or "cubby login", or set CUBBY_API_KEY.`)
	case id.keyFromEnv:
		id.advice = fmt.Sprintf("%s does not know the key in CUBBY_API_KEY. Correct that, or name another server with --url.", id.URL)
	default:
		id.advice = fmt.Sprintf("%s no longer knows the key in profile %q: the key was replaced, or the account or the data file is gone.\n"+
			`Save a current key with "cubby login --replace", or start afresh with "cubby signup --replace".`, id.URL, id.profile.name)
	}
	return id.connect(id.URL, id.APIKey), nil
}

func (id *identity) lacks(what, fix string) error {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(id.profile.Servers)), func(server string) bool { return server == id.URL })
	if len(others) > 0 {
		fix += "\nWith --url, the profile can also call " + strings.Join(others, " and ") + "."
	}
	return withFix(fmt.Errorf("profile %q has no %s for %s", id.profile.name, what, id.URL), fix)
}

func (id *identity) adviseOnServer() string {
	if id.remembered {
		return fmt.Sprintf("That is the server of profile %q. Start it, or name another with --url or CUBBY_URL.", id.profile.name)
	}
	return `Start the server with "cubby serve", or name another with --url or CUBBY_URL.`
}

// command returns a command line that acts as id, for the user to copy.
func (id *identity) command(words string) string {
	if id.profile.name != defaultProfile {
		words += " --profile " + id.profile.name
	}
	if id.URL != cmp.Or(os.Getenv("CUBBY_URL"), id.profile.Server, defaultServer) {
		words += " --url " + id.URL
	}
	return "cubby " + words
}
