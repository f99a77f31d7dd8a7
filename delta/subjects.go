package delta

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// knownSubjects lists what this binary can make events of. Outbox rows of any other subject are
// passed over and kept, for a version that knows them.
var knownSubjects = sync.OnceValue(func() []shop.Subject {
	subjects := append(changes.RawSubjects(), shop.SubjectRebuild)
	for _, kind := range index.Kinds() {
		subjects = append(subjects, shop.Subject(kind))
	}
	return subjects
})

// unknownSubjects keeps a notice up for each subject that is being passed over. It adds no change.
type unknownSubjects struct {
	db   *sql.DB
	none bool // at the last check
	next time.Time
}

func (u *unknownSubjects) Fill(ctx context.Context, agenda Agenda) (Filled, error) {
	if u.none && !agenda.Outbox || !agenda.Forced && time.Now().Before(u.next) {
		return Filled{}, nil
	}
	u.next = time.Now().Add(5 * choreInterval)
	unknown, err := changes.SubjectsOtherThan(ctx, u.db, knownSubjects())
	if err != nil {
		return Filled{}, err
	}
	messages := map[string]string{}
	for _, subject := range unknown {
		messages[subject] = fmt.Sprintf("the outbox has changes of a subject that this tidelta does not know: upgrade it, "+
			"or drop them with DELETE FROM tidelta.outbox WHERE subject = '%s'", strings.ReplaceAll(subject, "'", "''"))
	}
	err = state.SetNotices(ctx, u.db, state.NoticeOutbox, messages)
	u.none = err == nil && len(unknown) == 0
	return Filled{}, err
}
