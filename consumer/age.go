package consumer

import (
	"errors"
	"net/http"
	"time"

	"tidelta/internal/search"
)

// The engine forgets the version of a delete after search.DeleteMemory, and an older write that arrives later brings
// the document back. So a batch whose reply comes late is done again, under a new ticket.
const (
	// maxAge is the oldest that a batch may be when its reply comes. A larger batch can be halved, so the margin is wide.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the limit for a single id that has been too slow before, and cannot be halved.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

// batchAge judges the time since a batch took its ticket.
type batchAge struct {
	began time.Time
	alone bool // maxAgeAlone applies
}

func (a batchAge) isTooOld() bool {
	age := time.Since(a.began)
	return age > maxAgeAlone || age > maxAge && !a.alone
}

// unanswered reports whether err means that tidelta, or a proxy, gave up waiting for the engine's reply.
func (a batchAge) unanswered(err error) bool {
	var failure *search.Error
	return errors.As(err, &failure) &&
		(failure.Status == http.StatusGatewayTimeout || failure.Status == 0 && time.Since(a.began) > maxAge)
}
