package consumer

import (
	"errors"
	"net/http"
	"time"

	"tidelta/internal/search"
)

// The engine forgets a delete after search.DeleteMemory, and a delayed older write can then bring the document back. So
// a batch whose response comes late is repeated under a new ticket.
const (
	// maxAge is how long a batch may take. The margin is wide, since a slow batch can be halved.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the limit for a batch of one id that has already been too slow.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

type batchAge struct {
	began time.Time
	alone bool // whether the limit is maxAgeAlone
}

func (a batchAge) isTooOld() bool {
	age := time.Since(a.began)
	return age > maxAgeAlone || age > maxAge && !a.alone
}

// unanswered reports whether tidelta or a proxy gave up waiting for the engine's response.
func (a batchAge) unanswered(err error) bool {
	var failure *search.Error
	return errors.As(err, &failure) &&
		(failure.Status == http.StatusGatewayTimeout || failure.Status == 0 && time.Since(a.began) > maxAge)
}
