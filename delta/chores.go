package delta

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tidelta/internal/background"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

var (
	// secondLookRest is the pause between queries for entries that are due for a second look. One query then covers all the shop's
	// transactions that ended during the pause. The pause grows if the query is slow, to limit the load on the database.
	secondLookRest = background.Rest{Least: 250 * time.Millisecond, Factor: 20, Most: longestRest}
	// deadLetterRest is the pause between checks for dead letters that are due for a retry.
	deadLetterRest = background.Every(time.Second)
	// scanRest is the pause between scans of all price rules, or of the whole outbox. These scans seldom find anything.
	scanRest = background.Every(5 * time.Second)
)

// A chore is a side task of the poller, and may report changes.
// The poller runs its chores before it publishes the outbox, so `tidelta wait` also waits for those changes.
type chore struct {
	run      func(context.Context, state.Due) (reported bool, err error)
	hasWork  func(state.Due) bool // if nil, the chore always has work
	rest     background.Rest
	restEnds time.Time
}

func (p *Poller) newChores() []*chore {
	return []*chore{
		{run: p.ringAlarms, hasWork: func(due state.Due) bool { return due.Alarms }},
		{run: p.reprice, rest: scanRest},
		{run: p.secondLook, rest: secondLookRest, hasWork: func(due state.Due) bool { return due.Pending }},
		{run: p.retryDeadLetters, rest: deadLetterRest},
		{run: p.noteUnknownSubjects, rest: scanRest, hasWork: func(due state.Due) bool { return due.Outbox || !p.noticesCleared }},
	}
}

// runIfDue runs a chore that has work, once its pause is over. The pause is skipped while `tidelta wait` is running.
// The chore also pauses after a failure, so that constant retries cannot keep the poller from publishing.
func (c *chore) runIfDue(ctx context.Context, due state.Due) (reported bool, err error) {
	began := time.Now()
	if c.hasWork != nil && !c.hasWork(due) || !due.Forced && began.Before(c.restEnds) {
		return false, nil
	}
	reported, err = c.run(ctx, due)
	c.restEnds = time.Now().Add(c.rest.After(time.Since(began)))
	return reported, err
}

func (p *Poller) ringAlarms(ctx context.Context, _ state.Due) (bool, error) {
	return true, changes.RingAlarms(ctx, p.DB)
}

func (p *Poller) reprice(ctx context.Context, _ state.Due) (bool, error) {
	return changes.Reprice(ctx, p.DB)
}

func (p *Poller) secondLook(ctx context.Context, due state.Due) (bool, error) {
	return changes.ReportPending(ctx, p.DB, due.Forced)
}

func (p *Poller) retryDeadLetters(ctx context.Context, _ state.Due) (bool, error) {
	return false, state.RetryDueDeadLetters(ctx, p.DB)
}

func (p *Poller) noteUnknownSubjects(ctx context.Context, _ state.Due) (bool, error) {
	unknown, err := changes.SubjectsOtherThan(ctx, p.DB, knownSubjects())
	if err != nil {
		return false, err
	}
	messages := map[string]string{}
	for _, subject := range unknown {
		messages[subject] = fmt.Sprintf("the outbox has changes of a subject that this tidelta does not know: upgrade it, "+
			"or drop them with DELETE FROM tidelta.outbox WHERE subject = '%s'", strings.ReplaceAll(subject, "'", "''"))
	}
	err = state.SetNotices(ctx, p.DB, state.NoticeOutbox, messages)
	p.noticesCleared = err == nil && len(unknown) == 0
	return false, err
}
