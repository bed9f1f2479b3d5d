package oauth

import (
	"cmp"
	"net/http"
	"net/url"

	"example.com/cubby/account"
)

// The lengths that a PKCE verifier may have (RFC 7636, section 4.1).
const (
	minVerifier = 43
	maxVerifier = 128
)

// parseParams reads a query or a form. Only resource may be repeated (RFC 6749, section 3.1).
func parseParams(encoded string) (url.Values, error) {
	params, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, fail("invalid_request", "The parameters are not application/x-www-form-urlencoded.")
	}
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return nil, fail("invalid_request", "%.40q is given twice.", name)
		}
	}
	return params, nil
}

func require(params url.Values, names ...string) error {
	for _, name := range names {
		if params.Get(name) == "" {
			return fail("invalid_request", "%s is missing.", name)
		}
	}
	return nil
}

// clientForm reads a form that a client has posted, and returns the id of the client once it has proved itself.
func (p *provider) clientForm(r *http.Request, body []byte) (id string, form url.Values, err error) {
	if len(body) > 0 && body[0] == '{' {
		return "", nil, fail("invalid_request", "The body must be application/x-www-form-urlencoded, not JSON.")
	}
	if form, err = parseParams(string(body)); err != nil {
		return "", nil, err
	}
	id, secret := form.Get("client_id"), form.Get("client_secret")
	if user, password, ok := r.BasicAuth(); ok {
		id, secret = user, password // our secrets have nothing that is escaped
		if unescaped, err := url.QueryUnescape(user); err == nil {
			id = unescaped
		}
	}
	switch {
	case id == "":
		return "", nil, fail("invalid_client", "client_id is missing.")
	case isDocument(id): // it is public, and its code or token shows that a person has allowed it
		return id, form, nil
	}
	client, err := p.Accounts.OAuthClient(id)
	if err == nil && !client.Proves(secret) {
		return "", nil, fail("invalid_client", "The client_secret is missing or wrong.")
	}
	return id, form, as("invalid_client", err)
}

func (p *provider) token(r *http.Request, body []byte) (any, error) {
	client, form, err := p.clientForm(r, body)
	if err = cmp.Or(err, require(form, "grant_type"), p.checkResources(form["resource"])); err != nil {
		return nil, err
	}
	switch form.Get("grant_type") {
	case "authorization_code":
		return p.redeem(client, form)
	case "refresh_token":
		if err := cmp.Or(require(form, "refresh_token"), checkScope(form.Get("scope"))); err != nil {
			return nil, err
		}
		tokens, err := p.RefreshTokens(client, form.Get("refresh_token"))
		return tokens, as("invalid_grant", err)
	}
	return nil, fail("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.")
}

func (p *provider) redeem(client string, form url.Values) (any, error) {
	if err := require(form, "code", "code_verifier"); err != nil {
		return nil, err
	}
	verifier := form.Get("code_verifier")
	if len(verifier) < minVerifier || len(verifier) > maxVerifier {
		return nil, fail("invalid_grant", "The code_verifier must have %d to %d characters.", minVerifier, maxVerifier)
	}
	tokens, err := p.Redeem(account.Redemption{Client: client, Code: form.Get("code"), Verifier: verifier, Redirect: form.Get("redirect_uri")})
	return tokens, as("invalid_grant", err)
}

func (p *provider) revoke(r *http.Request, body []byte) (any, error) {
	client, form, err := p.clientForm(r, body)
	if err = cmp.Or(err, require(form, "token")); err != nil {
		return nil, err
	}
	return struct{}{}, p.RevokeGrant(client, form.Get("token"))
}
