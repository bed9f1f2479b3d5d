package push

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const (
	maxAuthHeader = 100
	maxAuthValue  = 4096

	hintLength = 4
)

var (
	// reservedHeader matches the headers that a push sets itself, and those that steer the connection.
	reservedHeader = regexp.MustCompile(`(?i)^(signature.*|content-.*|host|user-agent|` +
		`connection|proxy-connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect)$`)

	// authScheme names the schemes, since any other first word could be part of the secret.
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token|key|api-?key|bot) `)
)

// CheckAuth refuses a header that a push cannot carry. It never repeats the value.
func CheckAuth(header, value string) error {
	switch {
	case header == "" || value == "":
		return errors.New(`"auth" needs both a "header" and a "value"`)
	case len(header) > maxAuthHeader || !httpguts.ValidHeaderFieldName(header):
		return errors.New(`"auth.header" is not a header's name, such as Authorization`)
	case reservedHeader.MatchString(header):
		return fmt.Errorf("the header %s is reserved", header)
	case len(value) > maxAuthValue:
		return fmt.Errorf(`"auth.value" is longer than %d bytes`, maxAuthValue)
	case !httpguts.ValidHeaderFieldValue(value):
		return errors.New(`"auth.value" holds a line break or another control character`)
	}
	return nil
}

// Hint returns enough of a header's value to recognise it by, as in
// "Bearer ••••abcd", and never more than half of the secret.
func Hint(value string) string {
	scheme := authScheme.FindString(value)
	secret := []rune(value[len(scheme):])
	if len(secret) < 2*hintLength {
		return scheme + "••••"
	}
	return scheme + "••••" + string(secret[len(secret)-hintLength:])
}

// SameOrigin reports whether two URLs have the same scheme, host and port.
func SameOrigin(a, b string) bool { return origin(a) != "" && origin(a) == origin(b) }

func origin(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return ""
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usual)
}
