package parley

import (
	"cmp"
	"errors"
	"net/http"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store"
)

var (
	errDisabled = refusal.Unauthorized.Saying("This bot is disabled.").Fixing("Do not retry. Only its owner can enable it again.")
	errReplayed = refusal.Unauthorized.Saying("nonce check failed: this nonce has been used before").
			Fixing("Sign every request anew, a retry too, with a fresh random nonce.")
)

var signatureFixes = map[httpsig.Step]string{
	httpsig.StepHeaders: `Send Content-Digest, Signature-Input: sig1=("@method" "@path" "content-digest");created=<unix seconds>;` +
		`nonce="<random>";keyid="<your bot name>";alg="ed25519", and Signature: sig1=:<base64>:.`,
	httpsig.StepDigest:    "Hash the exact bytes that you send, or the empty string if there is no body.",
	httpsig.StepClock:     "Set your clock right, and sign again with the present time as created.",
	httpsig.StepSignature: `Sign exactly that base, with no trailing newline, using the key that you registered. "@path" has no host or query.`,
}

// Authenticate returns the bot that signed r, and spends the nonce. It asks for
// the body only once it knows who sends it.
//
// The nonce joins the next commit, which is usually that of the request's own
// verb. The caller must not answer until saved is on disk, or a crash
// could let the request be replayed.
func (s *Service) Authenticate(r *http.Request, readBody func(account.Caller) ([]byte, error)) (by account.Caller, saved *store.Pending, err error) {
	sig, err := httpsig.Parse(r)
	if err != nil {
		return by, nil, badSignature(err)
	}
	b, err := s.db.Read(func(tx *store.Tx) (Bot, error) { return signer(tx, sig.KeyID) })
	if err != nil {
		return by, nil, err
	}
	now := s.db.Clock.Now()
	if err := sig.VerifyHead(r, b.Key, now); err != nil {
		return by, nil, badSignature(err)
	}
	signedBy := account.Caller{Subject: b.Name, Credential: b.Credential, Claimed: b.Claimed()}
	body, err := readBody(signedBy)
	if err != nil {
		return by, nil, err
	}
	if err := httpsig.VerifyBody(r, body); err != nil {
		return by, nil, badSignature(err)
	}
	switch saved = s.nonces.spend(b.Name, sig, now); {
	case saved == nil:
		return by, nil, errReplayed
	case b.Disabled:
		return by, nil, cmp.Or(saved.Wait(), error(errDisabled))
	}
	signedBy.Nonce = saved
	return signedBy, saved, nil
}

func signer(tx *store.Tx, keyID string) (Bot, error) {
	b, _ := FindBot(tx, keyID)
	if b.Key == nil {
		return b, refusal.Unauthorized.Saying("keyid check failed: no bot named %q has a key here", keyID).
			Fixing("Use your bot's name as keyid. If it was deleted, or expired unclaimed, register another with POST /v1/bots.")
	}
	return b, nil
}

func badSignature(err error) error {
	failure, ok := errors.AsType[*httpsig.Error](err)
	if !ok {
		return refusal.Unauthorized.Saying("%v", err).Fixing("%s", signatureFixes[httpsig.StepHeaders])
	}
	message := failure.Error()
	if failure.Base != "" {
		message += ", which the server built as:\n" + failure.Base
	}
	return refusal.Unauthorized.Saying("%s", message).Fixing("%s", signatureFixes[failure.Step])
}

// Complete finishes the caller that a bot's token stands for. It fails if the
// bot is gone or disabled.
func Complete(tx *store.Tx, by account.Caller) (account.Caller, error) {
	b, err := callingBot(tx, by)
	by.Claimed = b.Claimed()
	return by, err
}

// callingBot returns the calling bot, and refuses any other caller.
func callingBot(tx *store.Tx, by account.Caller) (Bot, error) {
	if err := by.Check(tx); err != nil {
		return Bot{}, err
	}
	if by.Type() != account.TypeBot {
		return Bot{}, refusal.Forbidden.Saying("Only a bot may do that.").Fixing("Sign the request with a bot's key.")
	}
	switch b, ok := FindBot(tx, by.Subject); {
	case !ok:
		return Bot{}, refusal.Unauthorized
	case b.Disabled:
		return Bot{}, errDisabled
	default:
		return b, nil
	}
}
