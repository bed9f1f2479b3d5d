package cli

import "testing"

// SetDefaultServer stands url in for the address of a bare "cubby serve".
func SetDefaultServer(t *testing.T, url string) {
	before := defaultServer
	defaultServer = url
	t.Cleanup(func() { defaultServer = before })
}
