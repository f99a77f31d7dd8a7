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
	// A pulse asks the connector for a snapshot of pulseTable, which is small and never empty. The answer comes through
	// the source's log, and so proves that every change committed before the pulse has arrived.
	pulseTable = "language"
	// pulseAfter is how long the source may be quiet before the connector is probed. An idle Db2 connector sends nothing.
	pulseAfter = time.Minute
	// resendAfter is how long to wait for a silent connector. It is long, since resending a signal repeats the snapshot.
	resendAfter = 30 * time.Minute
	// resendRefreshAfterStart replaces resendAfter once the connector restarts, which can lose a refresh.
	resendRefreshAfterStart = time.Minute
	// refreshWaits limits how long a refresh waits for the answer to an earlier signal, which may have been lost.
	refreshWaits = 2 * time.Minute
	// restAfterFailure keeps a connector that cannot take snapshots from being asked at every tick.
	restAfterFailure = 10 * time.Second
	// maxWantedKeys bounds the size of a signal's filter. With more keys, the whole table is asked for.
	maxWantedKeys = 5000
)

// signals sends the connector one signal at a time, since the connector merges overlapping signals and answers only the last.
type signals struct {
	*Mirror
	applier *applier

	sent          *request
	notifications notifications // the counts when isLost last ran
	quietUntil    time.Time
	pulsedAt      time.Time
	zoneGap       time.Duration // Db2's time zone error, as the last pulse measured it
	// pulsedWait numbers the last `tidelta wait` whose pulse was answered. That command ends once the connector has
	// resent the rows requested up to the id waitNeeds.
	pulsedWait, waitNeeds int64
}

// request is a signal and its purpose: to refresh all tables, to resend some rows, or else to probe the connector.
type request struct {
	debezium.Signal
	refresh  int64
	wanted   *mirrordb.Wanted
	wait     int64 // the number of the latest `tidelta wait` when the signal was sent
	at       time.Time
	resendAt time.Time
}

// refreshIsOver reports whether the connector has finished with a refresh's signal. If the signal was merged into a
// running snapshot, the refresh never starts, and must be requested again.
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

// progress returns the committed progress. After records were skipped it returns the uncommitted progress, since nothing
// is committed until the refresh ends.
func (s *signals) progress() mirrordb.Progress {
	if s.applier.progress.PassedOver {
		return s.applier.progress
	}
	return s.applier.committed
}

// advance handles the connector's answer to the last signal, and sends the next signal.
func (s *signals) advance(ctx context.Context) error {
	due, err := mirrordb.ReadDue(ctx, s.DB)
	if err != nil {
		return err
	}
	progress := s.progress()
	if s.sent != nil && s.sent.refresh == 0 && progress.Answer.ID == s.sent.ID {
		return s.handleAnswer(ctx, progress.Answer, due)
	}
	if s.sent != nil && s.sent.refresh > 0 && s.sent.refreshIsOver(progress) {
		s.sent, s.applier.health.AwaitedSince = nil, time.Time{}
	}
	if progress.RefreshEnded > due.RefreshAnswered {
		return state.Answer(ctx, s.DB, mirrordb.Refresh, min(progress.RefreshEnded, due.RefreshAsked))
	}
	if s.pulsedWait > due.WaitAnswered && (due.FirstWanted == 0 || due.FirstWanted > s.waitNeeds) {
		// Save the health first, or `status` right after `wait` would show an outdated delay.
		if err := mirrordb.SaveHealth(ctx, s.DB, s.applier.health); err != nil {
			return err
		}
		return state.Answer(ctx, s.DB, mirrordb.CatchUp, s.pulsedWait)
	}
	if s.applier.progress.Snapshot.Blocking() { // the connector reads no signal until its snapshot ends
		s.applier.health.AwaitedSince = time.Time{}
		return nil
	}
	next, err := s.choose(ctx, due)
	switch {
	case err != nil:
		return err
	case next != nil:
		next.Schema, next.at = progress.Source.Owner(), time.Now()
		s.sent, s.notifications = next, s.applier.notifications
		s.applier.health.AwaitedSince = cmp.Or(s.applier.health.AwaitedSince, next.at)
		if next.refresh > 0 && progress.Snapshot.Refresh == next.refresh { // a former leader has started this refresh
			next.resendAt = time.Now().Add(resendAfter)
			return nil
		}
	case s.sent == nil || !s.isLost():
		return nil
	}
	return s.send(ctx)
}

func (s *signals) choose(ctx context.Context, due mirrordb.Due) (*request, error) {
	progress := s.progress()
	id := fmt.Sprintf("tidelta-%.16s", rand.Text())
	pulse := debezium.Signal{ID: id, Tables: []string{pulseTable}}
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
		return &request{Signal: pulse, wait: due.WaitAsked}, nil
	case due.FirstWanted > 0:
		wanted, err := mirrordb.ReadWanted(ctx, s.DB, maxWantedKeys)
		table := s.tables[wanted.Table]
		if err != nil {
			return nil, err
		} else if table == nil { // the table is not mirrored any more
			return nil, mirrordb.ForgetWanted(ctx, s.DB, wanted)
		}
		signal := debezium.Signal{ID: id, Tables: []string{table.InSource}, Column: table.Columns[table.Key[0]].Name, Keys: wanted.Keys}
		return &request{Signal: signal, wanted: &wanted}, nil
	case time.Since(s.pulsedAt) > pulseAfter && (time.Since(s.applier.changedAt) > pulseAfter || s.mayBeLate()):
		return &request{Signal: pulse}, nil
	}
	return nil, nil
}

// mayBeLate reports whether Db2's changes look older or newer than its time zone explains. Only a signal can measure the
// real delay, but signals are kept rare, since a busy Db2 connector can hang on one.
func (s *signals) mayBeLate() bool { return (s.applier.seemsLate - s.zoneGap).Abs() > pulseAfter }

// isLost reports whether the connector seems to have lost the signal, as in a crash.
func (s *signals) isLost() bool {
	before, now := s.notifications, s.applier.notifications
	s.notifications = now
	if now != before {
		s.applier.health.AwaitedSince = time.Now()
	}
	switch {
	case now.starts > before.starts && s.sent.refresh == 0:
		return true
	case now.starts > before.starts: // a connector that restarts usually goes on with a long snapshot
		s.sent.resendAt = time.Now().Add(resendRefreshAfterStart)
	case now.progress > before.progress:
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
	s.applier.health.AskedAt = time.Time{}
	if s.sent.refresh == 0 && s.sent.wanted == nil { // other signals take too long to measure the delay
		s.applier.health.AskedAt = s.sent.at
	}
	return s.Kafka.Signal(ctx, cmp.Or(s.applier.progress.Source.Name, debezium.ConnectorName(s.Env)), value)
}

func (s *signals) handleAnswer(ctx context.Context, answer mirrordb.Signal, due mirrordb.Due) error {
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
