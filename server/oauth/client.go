package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/push"
)

const maxClientID = 512

// clientMetadata is what a client says of itself (RFC 7591), as far as it matters here.
type clientMetadata struct {
	ID          string   `json:"client_id"`
	Name        string   `json:"client_name"`
	Redirects   []string `json:"redirect_uris"`
	AuthMethod  string   `json:"token_endpoint_auth_method"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported,omitempty"`
	GrantTypes  []string `json:"grant_types"`
}

// canBePublic reports whether the client can do without proving who it is, whatever it prefers.
func (m clientMetadata) canBePublic() bool {
	return m.AuthMethod == authNone || slices.Contains(m.AuthMethods, authNone)
}

type registration struct {
	clientMetadata
	ResponseTypes []string `json:"response_types"`
	IssuedAt      int64    `json:"client_id_issued_at"`
	Secret        string   `json:"client_secret,omitempty"`
	SecretExpires *int     `json:"client_secret_expires_at,omitempty"`
}

func (p *provider) register(r *http.Request, body []byte) (any, error) {
	var asked clientMetadata
	if err := edge.DecodeJSON(body, &asked, false); err != nil {
		return nil, as("invalid_client_metadata", err)
	}
	client, err := account.NewOAuthClient("", asked.Name, asked.Redirects)
	if err != nil {
		return nil, as("invalid_redirect_uri", err)
	}
	method := cmp.Or(asked.AuthMethod, authBasic) // RFC 7591's default
	switch {
	case len(asked.GrantTypes) > 0 && !slices.Contains(asked.GrantTypes, "authorization_code"):
		return nil, fail("invalid_client_metadata", "grant_types must have authorization_code.")
	case slices.Contains(authMethods, method):
	case asked.canBePublic():
		method = authNone
	default:
		return nil, fail("invalid_client_metadata", "token_endpoint_auth_method must be one of %s.", strings.Join(authMethods, ", "))
	}
	out := registration{
		Name: client.Name, Redirects: client.Redirects, AuthMethod: method, GrantTypes: grantTypes,
		ResponseTypes: []string{"code"}, IssuedAt: p.DB.Clock.Now().Unix(),
	}
	if out.ID, out.Secret, err = p.Accounts.RegisterOAuthClient(p.edge.Origin(r), client, method != authNone); out.Secret != "" {
		out.SecretExpires = new(0) // never
	}
	return out, err
}

// isDocument reports whether a client's id is the URL of its metadata, rather than one of ours.
func isDocument(id string) bool { return strings.Contains(id, "://") }

// fetchClient reads the metadata document that id names. It must be called
// only for someone who is signed in, so that strangers cannot make us fetch.
func (p *provider) fetchClient(ctx context.Context, id string) (account.OAuthClient, error) {
	doc, err := p.fetchDocument(ctx, id)
	switch {
	case err != nil:
	case doc.ID != id:
		err = errors.New("its client_id is not its own URL")
	case doc.AuthMethod != "" && !doc.canBePublic():
		err = errors.New("it does not offer the token_endpoint_auth_method none")
	default:
		return account.NewOAuthClient(id, doc.Name, doc.Redirects)
	}
	return account.OAuthClient{}, refusal.Invalid("The app's metadata document, %.200q, cannot be used: %v.", id, err)
}

func (p *provider) fetchDocument(ctx context.Context, id string) (doc clientMetadata, err error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil || len(id) > maxClientID || !isDocumentURL(r.URL) {
		return doc, errors.New("its URL must be https, with a path and with no user name, fragment or dot segment")
	}
	r.Header.Set("Accept", edge.JSON)
	answer, err := p.documents.Do(r)
	if errors.Is(err, push.ErrPrivate) {
		return doc, errors.New("its address is not a public one")
	} else if err != nil {
		return doc, errors.New("it could not be fetched") // the cause could tell of our own network
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxBody+1))
	switch {
	case answer.StatusCode != http.StatusOK:
		return doc, fmt.Errorf("its server answered with the status %d", answer.StatusCode)
	case len(body) > maxBody:
		return doc, fmt.Errorf("it is larger than %d bytes", maxBody)
	case err != nil || edge.DecodeJSON(body, &doc, false) != nil:
		return doc, errors.New("it is not a JSON object of client metadata")
	}
	return doc, nil
}

func isDocumentURL(u *url.URL) bool {
	segments := strings.Split(u.Path, "/")
	return u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 && u.User == nil && u.Fragment == "" &&
		!slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}
