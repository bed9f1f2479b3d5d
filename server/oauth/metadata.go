package oauth

import (
	"net/http"
	"slices"
	"strings"
)

// The ways in which a client can prove who it is.
const (
	authNone  = "none"
	authPost  = "client_secret_post"
	authBasic = "client_secret_basic"
)

var (
	authMethods = []string{authNone, authPost, authBasic}
	grantTypes  = []string{"authorization_code", "refresh_token"}
	scopes      = []string{"bot", "owner"}
)

// resourceMetadata is RFC 9728's.
type resourceMetadata struct {
	Resource      string   `json:"resource"`
	Name          string   `json:"resource_name"`
	Servers       []string `json:"authorization_servers"`
	Scopes        []string `json:"scopes_supported"`
	BearerMethods []string `json:"bearer_methods_supported"`
}

func (p *provider) describeResource(*http.Request, []byte) (any, error) {
	return resourceMetadata{p.MCPURL(), "Cubby", []string{p.Config.PublicURL}, scopes, []string{"header"}}, nil
}

// serverMetadata is RFC 8414's.
type serverMetadata struct {
	Issuer            string   `json:"issuer"`
	Authorize         string   `json:"authorization_endpoint"`
	Token             string   `json:"token_endpoint"`
	Register          string   `json:"registration_endpoint"`
	Revoke            string   `json:"revocation_endpoint"`
	Scopes            []string `json:"scopes_supported"`
	ResponseTypes     []string `json:"response_types_supported"`
	ResponseModes     []string `json:"response_modes_supported"`
	GrantTypes        []string `json:"grant_types_supported"`
	TokenAuthMethods  []string `json:"token_endpoint_auth_methods_supported"`
	RevokeAuthMethods []string `json:"revocation_endpoint_auth_methods_supported"`
	ChallengeMethods  []string `json:"code_challenge_methods_supported"`
	NamesIssuer       bool     `json:"authorization_response_iss_parameter_supported"`
	Documents         bool     `json:"client_id_metadata_document_supported"`
}

func (p *provider) describeServer(*http.Request, []byte) (any, error) {
	base := p.Config.PublicURL
	return serverMetadata{
		Issuer: base, Authorize: base + "/oauth/authorize", Token: base + "/oauth/token",
		Register: base + "/oauth/register", Revoke: base + "/oauth/revoke",
		Scopes: scopes, ResponseTypes: []string{"code"}, ResponseModes: []string{"query"}, GrantTypes: grantTypes,
		TokenAuthMethods: authMethods, RevokeAuthMethods: authMethods, ChallengeMethods: []string{"S256"},
		NamesIssuer: true, Documents: true,
	}, nil
}

// checkResources refuses a request for tokens that are meant for another
// server (RFC 8707). Ours is the only one, so naming none means ours.
func (p *provider) checkResources(resources []string) error {
	for _, given := range resources {
		is := func(ours string) bool { return strings.EqualFold(strings.TrimSuffix(given, "/"), ours) }
		if given != "" && !is(p.MCPURL()) && !is(p.Config.PublicURL) {
			return fail("invalid_target", "The resource %.100q is not this server, which is %s.", given, p.MCPURL())
		}
	}
	return nil
}

// checkScope refuses a scope that does not exist. Which ones a grant gets is up to the person.
func checkScope(scope string) error {
	for name := range strings.FieldsSeq(scope) {
		if !slices.Contains(scopes, name) && name != "offline_access" { // every grant has a refresh token
			return fail("invalid_scope", "There is no scope %.40q; there are bot and owner.", name)
		}
	}
	return nil
}
