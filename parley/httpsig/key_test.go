package httpsig

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"strings"
	"testing"
)

func TestParsePublicKey(t *testing.T) {
	key, err := ParsePublicKey("JrQLj5P/89iXES9+vFgrIy29clF9CC/oPPsw3c5D0bs=")
	if err != nil {
		t.Fatal(err)
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
		text := " " + encoding.EncodeToString(key) + "\r\n"
		if got, err := ParsePublicKey(text); err != nil || !got.Equal(key) {
			t.Errorf("%q: got %x, %v", text, got, err)
		}
	}
}

func TestBadKeysGetAHint(t *testing.T) {
	publicDER, err1 := x509.MarshalPKIXPublicKey(public)
	privateDER, err2 := x509.MarshalPKCS8PrivateKey(private)
	orderEight, err3 := hex.DecodeString("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	y := func(n byte) string { return b64(append([]byte{n}, make([]byte, 31)...)) }
	unreduced := append(append([]byte{0xf0}, bytes.Repeat([]byte{0xff}, 30)...), 0x7f) // a second spelling of y = 3
	asPEM := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	for text, hint := range map[string]string{
		"":                               "has 0 bytes",
		"not a key":                      "not base64",
		b64(private):                     "has 64 bytes",
		hex.EncodeToString(public):       "hexadecimal",
		b64(publicDER):                   "is in DER",
		b64(privateDER):                  "private key",
		asPEM("PUBLIC KEY", publicDER):   "PEM",
		asPEM("PRIVATE KEY", privateDER): "private key",
		y(0):                             "small order",
		y(1):                             "small order",
		b64(orderEight):                  "small order",
		y(2):                             "not a point",
		b64(unreduced):                   "not a point",
	} {
		if _, err := ParsePublicKey(text); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%q: got %v, want %q", text, err, hint)
		}
	}
}

func TestFingerprint(t *testing.T) {
	if got, want := Fingerprint(make(PublicKey, 32)), "SHA256:Zmh6rfhivXdsj8GLjp+OIAiXFIVu4jOzkCpZHQ1fKSU"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzParsePublicKey(f *testing.F) {
	f.Add(b64(public))
	f.Add("MCowBQYDK2VwAyEAJrQLj5P/89iXES9+vFgrIy29clF9CC/oPPsw3c5D0bs=")
	f.Fuzz(func(t *testing.T, text string) {
		key, err := ParsePublicKey(text)
		if err != nil {
			return
		}
		if again, err := ParsePublicKey(b64(key)); err != nil || !again.Equal(key) || len(key) != 32 {
			t.Errorf("%x came back as %x, %v", key, again, err)
		}
	})
}
