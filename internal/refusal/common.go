package refusal

import "net/http"

// The refusals that belong to no single rule.
var (
	InvalidJSON = Declare(http.StatusBadRequest, "invalid_json",
		"The body is not a JSON object.",
		"Send one JSON object, with Content-Type: application/json.")
	InvalidRequest = Declare(http.StatusBadRequest, "invalid_request",
		"A field or parameter is missing, unknown or malformed.",
		"Correct what the message names; /openapi.json describes every route.")
	Unauthorized = Declare(http.StatusUnauthorized, "unauthorized",
		"The credential is missing, wrong, expired or revoked.",
		"Send Authorization: Bearer with a current key or token, or sign the request as a bot.")
	Forbidden = Declare(http.StatusForbidden, "forbidden",
		"This caller may not do that.",
		"Ask the owner to do it.")
	NotFound = Declare(http.StatusNotFound, "not_found",
		"There is no such thing, or it belongs to someone else.",
		"Check the path and the id, and that the credential is the right one.")
	Conflict = Declare(http.StatusConflict, "conflict",
		"That does not fit the present state.",
		"Read the current state, and decide again.")
	TooLarge = Declare(http.StatusRequestEntityTooLarge, "payload_too_large",
		"The body is too large.",
		"Send a smaller body.")
	RateLimited = Declare(http.StatusTooManyRequests, "rate_limited",
		"Too many requests.",
		"Wait for retry_after seconds, then try again.")
	Internal = Declare(http.StatusInternalServerError, "internal_error",
		"The server failed; its log says why.",
		"Try again in a few seconds.")
	StorageUnavailable = Declare(http.StatusServiceUnavailable, "storage_unavailable",
		"The server cannot write to its disk. Nothing was stored.",
		"Try again later, and tell the operator if it lasts.")
)

// Invalid refuses a request for the reason given.
func Invalid(format string, args ...any) *Error {
	return InvalidRequest.Saying(format, args...)
}
