package consumer

import (
	"errors"
	"net/http"
	"time"

	"tidelta/internal/search"
)

// The engine remembers a delete only for search.DeleteMemory. After that, a delayed older write would bring the document back.
// So if a batch takes too long, it is redone under a new ticket.
const (
	// maxAge is how long a batch may take. It can be far below search.DeleteMemory, because a slower batch is split in two and retried.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the limit for a batch of one id that has already been too slow once.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

type batchAge struct {
	began time.Time
	alone bool // the limit is maxAgeAlone, not maxAge
}

func (a batchAge) isTooOld() bool {
	age := time.Since(a.began)
	return age > maxAgeAlone || age > maxAge && !a.alone
}

// unanswered reports whether err means that tidelta or a proxy gave up waiting for the engine.
func (a batchAge) unanswered(err error) bool {
	failure, ok := errors.AsType[*search.Error](err)
	return ok && (failure.Status == http.StatusGatewayTimeout || failure.Status == 0 && time.Since(a.began) > maxAge)
}
