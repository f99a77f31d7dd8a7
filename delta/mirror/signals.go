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
	// A pulse is a signal that asks for a snapshot of pulseTable, which is small and never empty. The answer travels through the
	// source's log, so once it arrives, every change committed before the pulse has arrived too.
	pulseTable = "language"
	// pulseAfter is how long the source may be quiet before a pulse is sent. Only a pulse shows that an idle Db2 connector works.
	pulseAfter = time.Minute
	// resendAfter is how long to wait for an answer or for progress before sending a signal again.
	// The wait is long, because a duplicate signal makes the connector take the snapshot twice.
	resendAfter = 30 * time.Minute
	// A refresh is a new snapshot of all the mirrored tables. A connector that restarts can lose the signal for a refresh.
	// resendRefreshAfterStart is how long to wait after such a restart before sending that signal again.
	resendRefreshAfterStart = time.Minute
	// refreshWaits limits how long an earlier, unanswered signal can delay a refresh. The earlier signal may have been lost.
	refreshWaits = 2 * time.Minute
	// restAfterFailure is the pause before the next signal when the connector has failed to take a snapshot.
	restAfterFailure = 10 * time.Second
	// maxWantedKeys is the most row keys in one signal. If more rows must be resent, the signal asks for the whole table.
	maxWantedKeys = 5000
)

// The signals type sends one Debezium signal at a time, since the connector merges overlapping signals and answers only the last.
type signals struct {
	*Mirror
	applier *applier

	sent          *request
	notifications notifications // how many notifications the connector had sent at the last call of isLost()
	quietUntil    time.Time
	pulsedAt      time.Time
	zoneGap       time.Duration // the time zone error in Db2's timestamps, measured at the last pulse
	// Each `tidelta wait` command gets a sequence number and causes a pulse. pulsedWait is the number of the latest command whose
	// pulse was answered. waitNeeds is the id of the newest request to resend rows that was queued when the answer came.
	// The command may return only when all requests up to that id are done.
	pulsedWait, waitNeeds int64
}

// A request is a signal and its purpose: to copy all tables again (refresh), to resend some rows (wanted), or else a pulse.
type request struct {
	debezium.Signal
	refresh  int64
	wanted   *mirrordb.Wanted
	wait     int64 // the number of the latest `tidelta wait` when the signal was sent
	at       time.Time
	resendAt time.Time
}

// refreshIsOver reports whether to stop waiting for refresh request r: either the refresh has ended, or the connector has answered.
// An answer can come without a refresh, if the connector merged r's signal into a snapshot that was already running.
// The mirror must then ask for the refresh again.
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

func (s *signals) progress() mirrordb.Progress {
	// After skipping Kafka records, the applier commits no progress until a refresh ends. So use its uncommitted progress.
	if s.applier.progress.PassedOver {
		return s.applier.progress
	}
	return s.applier.committed
}

// advance handles the answer to the last signal, and sends the next signal if one is due.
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
		// Save the health first, or `tidelta status` right after `tidelta wait` would show an outdated delay.
		if err := mirrordb.SaveHealth(ctx, s.DB, s.applier.health); err != nil {
			return err
		}
		return state.Answer(ctx, s.DB, mirrordb.CatchUp, s.pulsedWait)
	}
	if s.applier.progress.Snapshot.Blocking() { // the connector reads no signals during a blocking snapshot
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
		if next.refresh > 0 && progress.Snapshot.Refresh == next.refresh { // the previous leader has already started this refresh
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
	// An answered pulse lets `tidelta wait` succeed. So do not send that pulse while the mirror may differ from the source.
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

// mayBeLate reports whether the timestamp of Db2's latest change, corrected by zoneGap, suggests that the connector is lagging.
// Only a pulse can measure the real lag, but a pulse can make a busy Db2 connector hang. This check avoids needless pulses.
func (s *signals) mayBeLate() bool { return (s.applier.seemsLate - s.zoneGap).Abs() > pulseAfter }

func (s *signals) isLost() bool {
	before, now := s.notifications, s.applier.notifications
	s.notifications = now
	if now != before {
		s.applier.health.AwaitedSince = time.Now()
	}
	switch {
	case now.starts > before.starts && s.sent.refresh == 0:
		return true
	case now.starts > before.starts: // a restarted connector usually resumes its snapshot, so wait a little before resending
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
	if s.sent.refresh == 0 && s.sent.wanted == nil { // only a pulse is answered quickly enough to measure the connector's delay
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
