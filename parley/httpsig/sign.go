package httpsig

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"
)

// Sign sets Content-Digest, Signature-Input and Signature on a request that will carry body. Every call draws a new
// nonce, so sign again to retry. keyID must be printable ASCII.
func Sign(r *http.Request, body []byte, keyID string, key ed25519.PrivateKey, now time.Time) {
	digest := contentDigest(body)
	params := fmt.Sprintf(`("@method" "@path" "content-digest");created=%d;nonce="%s";keyid=%q;alg="ed25519"`,
		now.Unix(), rand.Text(), keyID)
	base := fmt.Appendf(nil, "\"@method\": %s\n\"@path\": %s\n\"content-digest\": %s\n\"@signature-params\": %s",
		method(r), path(r), digest, params)

	r.Header.Set("Content-Digest", digest)
	r.Header.Set("Signature-Input", "sig1="+params)
	r.Header.Set("Signature", "sig1=:"+base64.StdEncoding.EncodeToString(ed25519.Sign(key, base))+":")
}
