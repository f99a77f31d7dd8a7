package consumer

import (
	"errors"
	"net/http"
	"time"

	"tidelta/internal/search"
)

// The engine forgets a delete after search.DeleteMemory. If an older write arrives after that, it brings the document back. So
// if the engine's response to a batch comes late, the batch is redone under a new ticket.
const (
	// maxAge is how long a batch may take. It can be far below search.DeleteMemory, because a batch that is too
	// slow is split in two.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the longer limit that applies when a batch has only one id and has already been too slow once.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

type batchAge struct {
	began time.Time
	alone bool // the batch is a single id that was too slow before, so maxAgeAlone applies
}

func (a batchAge) isTooOld() bool {
	age := time.Since(a.began)
	return age > maxAgeAlone || age > maxAge && !a.alone
}

// The unanswered method reports whether err means that tidelta or a proxy gave up waiting for the engine's response.
func (a batchAge) unanswered(err error) bool {
	var failure *search.Error
	return errors.As(err, &failure) &&
		(failure.Status == http.StatusGatewayTimeout || failure.Status == 0 && time.Since(a.began) > maxAge)
}
