package record

import "strings"

// The id of a call to Claude is MESSAGE:REQUEST, from the two ids that the API
// gives it. A source that knows only one of them leaves the other half empty.

// NoRequest begins what stands for the request id in a transcript that has none.
const NoRequest = "~"

// SplitID gives the two halves of a whole id, each written as an id of its own,
// and whether the id is such a one.
func SplitID(id string) (message, request string, whole bool) {
	colon := strings.LastIndexByte(id, ':')
	if colon <= 0 || !strings.HasPrefix(id[colon:], ":req_") && !strings.HasPrefix(id[colon:], ":"+NoRequest) {
		return "", "", false
	}
	return id[:colon+1], id[colon:], true
}

// IsHalfID reports whether an id lacks its message or its request.
func IsHalfID(id string) bool { return strings.HasPrefix(id, ":req_") || strings.HasSuffix(id, ":") }

// IsRandomID reports whether a message id is too long to be a counter or a
// constant, such as some gateways give.
func IsRandomID(message string) bool {
	const longestPlain = 20
	return len(message) > longestPlain
}
