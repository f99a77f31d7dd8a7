package mirror

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

const (
	// A pulse is a signal that asks for a snapshot of pulseTable, which is small and never empty. Its answer passes
	// through the source's log, and so comes after every change that was committed before the signal.
	pulseTable = "language"
	// pulseAfter is how long the source may be quiet before we send a pulse. An idle Db2 connector sends nothing by itself.
	pulseAfter = time.Minute
	// A signal is sent again if the connector says nothing of it for this long. After the connector has restarted, that is sooner.
	resendAfter, resendRefreshAfterStart = 30 * time.Minute, time.Minute
	// A refresh waits this long for the answer to an earlier signal, which may have been lost.
	refreshWaits     = 2 * time.Minute
	restAfterFailure = 10 * time.Second
	// With more rows wanted than this, their whole table is asked for.
	maxWantedKeys = 5000
)

// signals sends the connector one signal at a time, since the connector merges those that overlap and answers only the last.
type signals struct {
	*Mirror
	applier *applier

	sent       *request
	heard      heard
	quietUntil time.Time // after a failure
	pulsedAt   time.Time
	zoneGap    time.Duration // the part of applier.seemsLate that the last pulse showed to be no delay
	// The `wait` of this number has had its pulse. It is answered once the wanted rows up to number waitNeeds have come.
	pulsedWait, waitNeeds int64
}

// request is a signal, and what it is for: a refresh, wanted rows, or else a pulse.
type request struct {
	debezium.Signal
	refresh  int64
	wanted   *mirrordb.Wanted
	wait     int64 // of a pulse: the number of the last `wait` that had asked before it was sent
	at       time.Time
	resendAt time.Time
}

// refreshIsOver reports whether the connector has finished with a refresh's signal. If it added the tables to a
// snapshot that was under way, it never said that it had started. The refresh is then still due, and is sent again.
func (r *request) refreshIsOver(progress mirrordb.Progress) bool {
	return progress.RefreshEnded >= r.refresh || progress.Answer.ID == r.ID
}

func refreshID(number int64) string {
	return fmt.Sprintf("tidelta-refresh-%d-%.8s", number, rand.Text())
}

func refreshNumber(id string) (number int64, ok bool) {
	_, err := fmt.Sscanf(id, "tidelta-refresh-%d", &number)
	return number, err == nil
}

// progress is the one that has been committed. After a stop nothing is committed until the refresh ends, so then it is the newest.
func (s *signals) progress() mirrordb.Progress {
	if s.applier.progress.PassedOver {
		return s.applier.progress
	}
	return s.applier.committed
}

// attend acts on the answer that has been committed, and sends the next signal.
func (s *signals) attend(ctx context.Context) error {
	due, err := mirrordb.ReadDue(ctx, s.DB)
	if err != nil {
		return err
	}
	progress := s.progress()
	if s.sent != nil && s.sent.refresh == 0 && progress.Answer.ID == s.sent.ID {
		return s.settle(ctx, progress.Answer, due)
	}
	if s.sent != nil && s.sent.refresh > 0 && s.sent.refreshIsOver(progress) {
		s.sent, s.applier.health.AwaitedSince = nil, time.Time{}
	}
	if progress.RefreshEnded > due.RefreshAnswered {
		return state.Answer(ctx, s.DB, mirrordb.Refresh, min(progress.RefreshEnded, due.RefreshAsked))
	}
	if s.pulsedWait > due.WaitAnswered && (due.FirstWanted == 0 || due.FirstWanted > s.waitNeeds) {
		// The health goes first, or `status` straight after `wait` would tell of a delay that has ended.
		if err := mirrordb.NoteHealth(ctx, s.DB, s.applier.health); err != nil {
			return err
		}
		return state.Answer(ctx, s.DB, mirrordb.CatchUp, s.pulsedWait)
	}
	if s.applier.progress.Snapshot.Blocking() { // the connector reads no signal until it ends
		s.applier.health.AwaitedSince = time.Time{}
		return nil
	}
	next, err := s.choose(ctx, due)
	switch {
	case err != nil:
		return err
	case next != nil:
		next.Schema, next.at = progress.Source.Owner(), time.Now()
		s.sent, s.heard = next, s.applier.heard
		s.applier.health.AwaitedSince = cmp.Or(s.applier.health.AwaitedSince, next.at)
		if next.refresh > 0 && progress.Snapshot.Refresh == next.refresh { // a former leader sent it, and it is under way
			next.resendAt = time.Now().Add(resendAfter)
			return nil
		}
	case s.sent == nil || !s.isLost():
		return nil
	}
	return s.send(ctx)
}

// choose returns the request to send now, if there is one.
func (s *signals) choose(ctx context.Context, due mirrordb.Due) (*request, error) {
	progress := s.progress()
	id := fmt.Sprintf("tidelta-%.16s", rand.Text())
	mayRefresh := s.sent == nil || s.sent.refresh == 0 && time.Since(s.sent.at) > refreshWaits
	waitIsDue := due.WaitAsked > due.WaitAnswered && s.pulsedWait <= due.WaitAnswered
	switch {
	case mayRefresh && due.RefreshAsked > progress.RefreshEnded:
		number := due.RefreshAsked
		if progress.Snapshot.Running {
			number = progress.Snapshot.Refresh
		}
		return &request{Signal: debezium.Signal{ID: refreshID(number), Tables: s.tables.InSource()}, refresh: number}, nil
	case s.sent != nil || progress.Copied == "" || time.Now().Before(s.quietUntil):
		return nil, nil
	// While the mirror is incomplete, `wait` gets no answer.
	case progress.Incomplete == "" && (waitIsDue || progress.Settling):
		return &request{Signal: debezium.Signal{ID: id, Tables: []string{pulseTable}}, wait: due.WaitAsked}, nil
	case due.FirstWanted > 0:
		wanted, err := mirrordb.ReadWanted(ctx, s.DB, maxWantedKeys)
		table := s.tables[wanted.Table]
		if err != nil {
			return nil, err
		} else if table == nil { // no longer mirrored
			return nil, mirrordb.ForgetWanted(ctx, s.DB, wanted)
		}
		signal := debezium.Signal{ID: id, Tables: []string{table.InSource}, Column: table.Columns[table.Key[0]].Name, Keys: wanted.Keys}
		return &request{Signal: signal, wanted: &wanted}, nil
	case time.Since(s.pulsedAt) > pulseAfter && (time.Since(s.applier.changedAt) > pulseAfter || s.mayBeLate()):
		return &request{Signal: debezium.Signal{ID: id, Tables: []string{pulseTable}}}, nil
	}
	return nil, nil
}

// mayBeLate reports whether Db2's changes seem older, or newer, than its zone explains. Only a pulse tells a delay from
// a change of zone. We send none without a reason, since a busy connector may lose its mark.
func (s *signals) mayBeLate() bool { return (s.applier.seemsLate - s.zoneGap).Abs() > pulseAfter }

// isLost reports whether the connector seems to have forgotten the signal, as it may in a crash.
func (s *signals) isLost() bool {
	before := s.heard
	s.heard = s.applier.heard
	if s.heard != before {
		s.applier.health.AwaitedSince = time.Now()
	}
	switch {
	case s.heard.starts > before.starts && s.sent.refresh == 0:
		return true
	case s.heard.starts > before.starts: // a connector that restarts usually goes on with a long snapshot
		s.sent.resendAt = time.Now().Add(resendRefreshAfterStart)
	case s.heard.progress > before.progress:
		s.sent.resendAt = time.Now().Add(resendAfter)
	}
	return time.Now().After(s.sent.resendAt)
}

func (s *signals) send(ctx context.Context) error {
	value, err := s.sent.Encode()
	if err != nil {
		return err
	}
	s.sent.resendAt = time.Now().Add(resendAfter)
	if s.applier.health.AskedAt = s.sent.at; s.sent.refresh > 0 || s.sent.wanted != nil {
		s.applier.health.AskedAt = time.Time{} // how long these take says nothing of the delay
	}
	return s.Kafka.Signal(ctx, cmp.Or(s.applier.progress.Source.Name, debezium.ConnectorName(s.Env)), value)
}

// settle acts on the answer to a pulse, or to a request for rows.
func (s *signals) settle(ctx context.Context, answer mirrordb.Signal, due mirrordb.Due) error {
	sent, health := s.sent, &s.applier.health
	s.sent, health.Failure = nil, ""
	health.AskedAt, health.AwaitedSince = time.Time{}, time.Time{}
	switch {
	case answer.Failure != "" || !answer.Scanned:
		s.quietUntil = time.Now().Add(restAfterFailure)
		health.Failure = fmt.Sprintf("the connector could not take a snapshot of %s (%s), so `wait` and large texts are held up: "+
			"see its log, and that the signal table is as `tidelta mirror sql` prints it", sent.Tables[0], cmp.Or(answer.Failure, "it read no table"))
	case sent.wanted != nil:
		return mirrordb.ForgetWanted(ctx, s.DB, *sent.wanted)
	default:
		health.Delay, s.pulsedAt = time.Since(sent.at), time.Now()
		if s.applier.seemsLate != 0 {
			s.zoneGap = s.applier.seemsLate - health.Delay
		}
		if sent.wait > 0 {
			s.pulsedWait, s.waitNeeds = sent.wait, due.LastWanted
		}
	}
	return nil
}
