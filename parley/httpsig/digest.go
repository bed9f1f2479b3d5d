package httpsig

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"net/http"

	"github.com/dunglas/httpsfv"
)

// contentDigest returns the Content-Digest header for a body (RFC 9530).
func contentDigest(body []byte) string {
	sum := sha256.Sum256(body)
	return "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
}

// checkDigest wants at least one digest of a kind that it knows, and all such digests right.
func checkDigest(header http.Header, body []byte) error {
	values, want := header["Content-Digest"], contentDigest(body)
	if len(values) == 1 && values[0] == want {
		return nil
	}
	digests, err := dictionary("Content-Digest", values)
	if err != nil {
		return failed(StepDigest, "%v; for this body it is %s", err, want)
	}
	known := false
	for _, algorithm := range digests.Names() {
		sum := hashBy(algorithm, body)
		if sum == nil {
			continue
		}
		known = true
		if !bytes.Equal(byteSequence(digests, algorithm), sum) {
			return failed(StepDigest, "Content-Digest does not match the %d bytes of body received, whose digest is %s=:%s:",
				len(body), algorithm, base64.StdEncoding.EncodeToString(sum))
		}
	}
	if !known {
		return failed(StepDigest, "Content-Digest has neither sha-256 nor sha-512; for this body it is %s", want)
	}
	return nil
}

// hashBy returns nil for an algorithm that is unknown or too weak.
func hashBy(algorithm string, body []byte) []byte {
	switch algorithm {
	case "sha-256":
		sum := sha256.Sum256(body)
		return sum[:]
	case "sha-512":
		sum := sha512.Sum512(body)
		return sum[:]
	}
	return nil
}

// byteSequence returns a member of a dictionary, or nil if it is missing or of another type.
func byteSequence(d *httpsfv.Dictionary, name string) []byte {
	member, _ := d.Get(name)
	item, _ := member.(httpsfv.Item)
	value, _ := item.Value.([]byte)
	return value
}
