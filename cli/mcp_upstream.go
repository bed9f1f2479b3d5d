package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/cubby/client"
)

const (
	// renewEarly keeps a token from ending during a wait.
	renewEarly   = 2 * time.Minute
	maxMCPAnswer = 4 << 20
)

// mcpHTTP follows no redirect, so a credential reaches only the server that it is for.
var mcpHTTP = &http.Client{
	Timeout:       90 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// An upstream is the server's /mcp under one credential.
type upstream struct {
	url, who string
	bot      *client.Client // nil for an API key, which is its own token

	mu      sync.Mutex
	tokens  client.MCPTokens
	renewAt time.Time
}

func upstreamsOf(id *identity) (all []*upstream) {
	if id.APIKey != "" {
		all = append(all, &upstream{url: id.URL + "/mcp", who: "the API key", tokens: client.MCPTokens{AccessToken: id.APIKey}})
	}
	if id.Bot != nil {
		all = append(all, &upstream{url: id.URL + "/mcp", who: "the bot " + id.Bot.Name, bot: id.anonymous().WithBot(*id.Bot)})
	}
	return all
}

func isUnauthorized(err error) bool { return client.ErrorCode(err) == "unauthorized" }

// ask returns the result of a call. One that was turned away for its token
// has had no effect, so it is sent again with a new one.
func (u *upstream) ask(ctx context.Context, m relayed) (result json.RawMessage, err error) {
	token, err := u.token(ctx, "")
	if err == nil {
		result, err = u.post(ctx, token, m)
		if isUnauthorized(err) && u.bot != nil {
			if token, err = u.token(ctx, token); err == nil {
				result, err = u.post(ctx, token, m)
			}
		}
	}
	if isUnauthorized(err) {
		err = fmt.Errorf("the server refuses %s: %w", u.who, err)
	}
	return result, err
}

// token returns one to call with, other than the one that has just been refused.
func (u *upstream) token(ctx context.Context, refused string) (string, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.bot == nil || u.tokens.AccessToken != refused && time.Now().Before(u.renewAt) {
		return u.tokens.AccessToken, nil
	}
	tokens, err := u.renew(ctx)
	if err == nil {
		// By the wall clock, which unlike the monotonic one goes on while a laptop sleeps.
		u.tokens, u.renewAt = tokens, time.Now().Round(0).Add(time.Duration(tokens.ExpiresIn)*time.Second-renewEarly)
	}
	return tokens.AccessToken, err
}

// renew prefers to refresh, since each minting pushes out the oldest of the bot's other tokens.
func (u *upstream) renew(ctx context.Context) (client.MCPTokens, error) {
	if u.tokens.RefreshToken != "" {
		if tokens, err := u.bot.RefreshMCPTokens(ctx, u.tokens.RefreshToken); !isUnauthorized(err) {
			return tokens, err
		}
	}
	return u.bot.MintMCPTokens(ctx)
}

func (u *upstream) post(ctx context.Context, token string, m relayed) (json.RawMessage, error) {
	id, _ := jsonrpc.MakeID("bridge") // HTTP pairs the answer with the call
	body, err := jsonrpc.EncodeMessage(&jsonrpc.Request{ID: id, Method: m.Method, Params: m.Params})
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, u.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", "Bearer "+token)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json")
	if version := m.params.Meta.Version; version != "" { // from 2026-07-28 on, HTTP repeats these
		r.Header.Set("Mcp-Protocol-Version", version)
		r.Header.Set("Mcp-Method", m.Method)
		r.Header.Set("Mcp-Name", m.params.Name)
	}
	res, err := mcpHTTP.Do(r)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(res.Body, maxMCPAnswer)); err != nil {
		return nil, err
	}
	return resultIn(res, body)
}

func resultIn(res *http.Response, body []byte) (json.RawMessage, error) {
	if refusal := new(client.Error); res.StatusCode != http.StatusOK && json.Unmarshal(body, refusal) == nil && refusal.Code != "" {
		return nil, refusal
	}
	decoded, _ := jsonrpc.DecodeMessage(body)
	switch response, ok := decoded.(*jsonrpc.Response); {
	case ok:
		return response.Result, response.Error
	case res.StatusCode == http.StatusBadRequest: // as the server's SDK says that a method is unknown
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: fmt.Sprintf("%.200s", bytes.TrimSpace(body))}
	}
	return nil, fmt.Errorf("%s answered %s, and not in MCP: check that it is the URL of a running Cubby", res.Request.URL, res.Status)
}
