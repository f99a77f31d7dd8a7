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
	// secondLookRest lets transactions that end together share a second look, and limits a slow query's load.
	secondLookRest = background.Rest{Least: 250 * time.Millisecond, Factor: 20, Most: longestRest}
	// deadLetterRest is how late the retry of a dead letter may come.
	deadLetterRest = background.Every(time.Second)
	// scanRest is longer, since reading all price rules or the whole outbox seldom finds anything.
	scanRest = background.Every(5 * time.Second)
)

// chore is work that the poller does before it publishes, so that `wait` covers the changes that the chore reports.
type chore struct {
	run      func(context.Context, state.Due) (reported bool, err error)
	hasWork  func(state.Due) bool // nil means always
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

// runIfDue runs a chore once its rest is over or `wait` asks. A failed chore rests too, so that publishing goes on.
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
