package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

// searchTimeout limits the search through Kafka for a waiting change, in case Kafka is down or its backlog is huge.
const searchTimeout = 3 * time.Second

// Trail has the recent and the pending changes of an entry or a category.
type Trail struct {
	state.Thing
	// Pending has messages for the user that say where changes are waiting, such as in the outbox or in Kafka.
	Pending []string `json:"pending"`
	Changes []Change `json:"changes"`
}

// Follow returns the pending changes of an entry or a category, and up to `limit` of its recent changes.
func Follow(ctx context.Context, db *sql.DB, kafka *producer.Producer, thing state.Thing, limit int) (Trail, error) {
	// Check each place in the order in which a change passes through it. A change that moves on meanwhile is then still found.
	t := Trail{Thing: thing, Pending: []string{}}
	mirror, err := mirrordb.ReadStatus(ctx, db)
	if err != nil {
		return t, err
	} else if mirror != nil && len(mirror.Problems) > 0 {
		t.Pending = append(t.Pending, "A change may not have reached the mirror: "+strings.Join(mirror.Problems, "; ")+".")
	}
	awaitsPoller, err := state.AwaitsPoller(ctx, db, thing)
	if err != nil {
		return t, err
	}
	if awaitsPoller {
		t.Pending = append(t.Pending, "A change is waiting in the delta table or the outbox.")
	}
	t.Pending = append(t.Pending, inKafka(ctx, kafka, thing)...)
	if withheld, err := state.AwaitsRelease(ctx, db, thing); err != nil {
		return t, err
	} else if withheld {
		t.Pending = append(t.Pending, "A change is stopped by the brake: see `tidelta status`.")
	}
	if letter, err := state.DeadLetterOf(ctx, db, thing.Kind, thing.ID); err == nil && letter.Dropped() {
		t.Pending = append(t.Pending, fmt.Sprintf("Its dead letter was dropped, so it is not retried: %q.", letter.Reason))
	} else if err == nil {
		t.Pending = append(t.Pending, fmt.Sprintf("It is a dead letter: %q.", letter.Reason))
	} else if !errors.Is(err, sql.ErrNotFound) {
		return t, err
	}
	t.Changes, err = Of(ctx, db, thing.Kind, thing.ID, limit)
	return t, err
}

func inKafka(ctx context.Context, kafka *producer.Producer, thing state.Thing) (pending []string) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	topics := slices.DeleteFunc(kafka.ChangeTopics(), func(t producer.Topic) bool { return t.Kind != thing.Kind })
	spans, err := kafka.Backlog(ctx, topics...)
	if err == nil {
		found := map[producer.Topic]bool{}
		err = kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
			if e, err := kafka.Decode(span.Topic, record); err == nil && !found[span.Topic] && slices.Contains(e.IDs, thing.ID) {
				found[span.Topic] = true
				pending = append(pending, fmt.Sprintf("A change is waiting in Kafka or being written: it is event %d of %d outstanding in partition %d of %s.",
					record.Offset-span.From+1, span.Len(), span.Number, span.Topic.Name))
			}
			return nil
		})
	}
	if err != nil {
		pending = append(pending, fmt.Sprintf("Whether a change is waiting in Kafka is not known: %v.", err))
	}
	return pending
}
