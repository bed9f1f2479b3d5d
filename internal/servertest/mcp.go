package servertest

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/server/lifecycle"
)

// The PKCE pair that tests use.
var (
	Verifier  = "a-verifier-of-at-least-forty-three-characters"
	Challenge = func() string {
		sum := sha256.Sum256([]byte(Verifier))
		return base64.RawURLEncoding.EncodeToString(sum[:])
	}()
)

// Mint returns new MCP tokens for the bot.
func (b *Bot) Mint() lifecycle.Tokens {
	b.Server.T.Helper()
	return b.Do("POST /v1/mcp/token", nil).As[lifecycle.Tokens]()
}

// MCP returns a client with a token that the bot has minted.
func (b *Bot) MCP() *Client { return b.Server.Bearer(b.Mint().AccessToken) }

// GrantOwner returns a client with the token of a grant that has the owner scope, without the consent page.
func (p *Person) GrantOwner(bot string) *Client {
	p.Server.T.Helper()
	app, client := p.Server.App, account.OAuthClient{ID: "https://app.example/client.json", Name: "An app"}
	code, err := app.Allow(p.Caller(), lifecycle.Consent{Client: client, Challenge: Challenge, Bot: bot, Owner: true})
	if err != nil {
		p.Server.T.Fatal(err)
	}
	tokens, err := app.Redeem(account.Redemption{Client: client.ID, Code: code, Verifier: Verifier})
	if err != nil {
		p.Server.T.Fatal(err)
	}
	return p.Server.Bearer(tokens.AccessToken)
}

// RPC posts a JSON-RPC call to /mcp, with the id 1.
func (c *Client) RPC(method string, params JSON) *Response {
	c.Server.T.Helper()
	return c.With("Content-Type", "application/json").Do("POST /mcp", JSON{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

// ToolNames returns the caller's tools, sorted.
func (c *Client) ToolNames() (names []string) {
	c.Server.T.Helper()
	type list struct {
		Result struct{ Tools []struct{ Name string } }
	}
	for _, tool := range c.RPC("tools/list", JSON{}).As[list]().Result.Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}

// Tool calls a tool, and returns its result as REST would have answered: with
// 200, or with the status of the refusal. The result's two forms must agree, and be short enough.
func (c *Client) Tool(name string, arguments JSON) *Response {
	t := c.Server.T
	t.Helper()
	type answer struct {
		Result struct {
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
			IsError           bool
		}
	}
	res := c.RPC("tools/call", JSON{"name": name, "arguments": arguments})
	result := res.As[answer]().Result
	if res.request = name; len(result.Content) != 1 {
		t.Errorf("%s has no result: %.500s", name, res.Body)
		return res
	}
	res.Body = []byte(result.Content[0].Text)
	if !reflect.DeepEqual(exactly(res.Body), exactly(result.StructuredContent)) || exactly(res.Body) == nil {
		t.Errorf("%s: the text and the structured content differ:\n%.300s\n%.300s", name, res.Body, result.StructuredContent)
	}
	if size := max(len(res.Body), len(result.StructuredContent)); size >= 30_000 {
		t.Errorf("%s: the result has %d bytes", name, size)
	}
	if result.IsError {
		res.Status = res.As[struct{ Status int }]().Status
	}
	return res
}

func exactly(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what is not JSON is nil
	return value
}
