// Package status says how the pipeline stands, and waits for it to catch up.
package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	shownRuns, shownLetters = 5, 10
	// askTimeout keeps a report quick when Kafka or the engine is down.
	askTimeout = 5 * time.Second
)

// Pipeline is the servers that a report or a wait looks at.
type Pipeline struct {
	Env    string
	DB     *sql.DB
	Kafka  *producer.Producer
	Engine *search.Client
	Custom []shop.CustomQuery
}

// Capture returns the triggers that the pipeline would have.
func (p Pipeline) Capture() changes.Capture { return changes.Capture{DB: p.DB, Custom: p.Custom} }

// Report is the state of one installation. It is what `status --json` prints.
type Report struct {
	Env string    `json:"env"`
	Now time.Time `json:"now"`
	// OK is true when Problems is empty.
	OK          bool                 `json:"ok"`
	Problems    []string             `json:"problems"`
	Paused      bool                 `json:"paused"`
	Instances   []state.Instance     `json:"instances"`
	Capture     changes.CaptureState `json:"capture"`
	Sweep       changes.SweepBehind  `json:"sweep"`
	Mirror      *mirrordb.Status     `json:"mirror,omitempty"`
	Brake       Brake                `json:"brake"`
	Backlog     Backlog              `json:"backlog"`
	Lag         []Lag                `json:"lag"`
	Indexes     []Index              `json:"indexes"`
	Runs        []state.Run          `json:"runs"`
	Healing     state.Healing        `json:"healing"`
	DeadCount   int64                `json:"dead_letter_count"`
	DeadLetters []state.DeadLetter   `json:"dead_letters"` // the oldest few
	Notices     []state.Notice       `json:"notices"`

	// An attachment that cannot be read is not among the Problems, since its products are indexed.
	AttachmentFailureCount int64                     `json:"attachment_failure_count"`
	AttachmentFailures     []state.AttachmentFailure `json:"attachment_failures"` // the first few
}

// Backlog is the changes that have not reached Kafka.
type Backlog struct {
	Deltas     changes.Waiting `json:"deltas"`
	Outbox     changes.Waiting `json:"outbox"`
	SecondLook int64           `json:"second_look"`
}

// Lag is the events of a topic that its group has not committed.
type Lag struct {
	Topic  string     `json:"topic"`
	Kind   event.Kind `json:"kind,omitempty"`
	Lane   event.Lane `json:"lane"`
	Events int64      `json:"events"`
}

// Index is a target.
type Index struct {
	Alias     string            `json:"alias"`
	Name      string            `json:"name"`
	State     state.TargetState `json:"state"`
	Documents *int64            `json:"documents,omitempty"` // of a serving index that the engine counted
	Stale     string            `json:"stale,omitempty"`     // why it awaits a rebuild
}

// Read makes a report. It needs the database; what Kafka or the engine cannot tell becomes a problem.
func (p Pipeline) Read(ctx context.Context) (Report, error) {
	r := Report{Env: p.Env, Problems: []string{}, Lag: []Lag{}, Indexes: []Index{}}
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return r, err
	}
	for _, read := range []func(context.Context, *Report) error{p.readState, p.readTracking, p.readBacklog, p.readBrake, p.readMirror, p.readIndexes, p.readAttachments} {
		if err := read(ctx, &r); err != nil {
			return r, err
		}
	}
	if r.Paused = installation.Paused(); r.Paused {
		r.Problems = append(r.Problems, fmt.Sprintf("PAUSED since %s: nothing is indexed until `tidelta resume`", installation.PausedAt.UTC().Format(time.RFC3339)))
	}
	r.findProblems()

	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var kafkaErr, engineErr error
	var asking sync.WaitGroup
	asking.Go(func() { kafkaErr = p.readLag(ctx, &r) })
	asking.Go(func() { engineErr = p.countDocuments(ctx, r.Indexes) })
	asking.Wait()
	for _, err := range []error{kafkaErr, engineErr} {
		if err != nil {
			r.Problems = append(r.Problems, err.Error())
		}
	}
	r.OK = len(r.Problems) == 0
	return r, nil
}

func (p Pipeline) readState(ctx context.Context, r *Report) error {
	var errs [7]error
	r.Now, errs[0] = p.DB.Now(ctx)
	r.Instances, errs[1] = state.Instances(ctx, p.DB)
	r.Runs, errs[2] = state.RecentRuns(ctx, p.DB, shownRuns)
	r.Healing, errs[3] = state.ReadHealing(ctx, p.DB)
	r.DeadCount, errs[4] = state.CountDeadLetters(ctx, p.DB)
	r.DeadLetters, errs[5] = state.DeadLetters(ctx, p.DB, shownLetters)
	r.Notices, errs[6] = state.Notices(ctx, p.DB)
	return cmp.Or(errs[:]...)
}

func (p Pipeline) readBacklog(ctx context.Context, r *Report) (err error) {
	for _, table := range shop.DeltaTables {
		waiting, err := changes.WaitingIn(ctx, p.DB, table)
		if err != nil {
			return err
		}
		deltas := &r.Backlog.Deltas
		deltas.Count += waiting.Count
		if deltas.Oldest == nil || waiting.Oldest != nil && waiting.Oldest.Before(*deltas.Oldest) {
			deltas.Oldest = waiting.Oldest
		}
	}
	if r.Backlog.Outbox, err = changes.WaitingInOutbox(ctx, p.DB); err != nil {
		return err
	}
	r.Backlog.SecondLook, err = changes.CountHeld(ctx, p.DB)
	return err
}

func (p Pipeline) readIndexes(ctx context.Context, r *Report) error {
	targets, err := state.Targets(ctx, p.DB)
	for _, t := range targets {
		index := Index{Alias: t.Alias(p.Env), Name: t.Name, State: t.State}
		if t.State == state.Serving {
			index.Stale = t.StaleReason
		}
		r.Indexes = append(r.Indexes, index)
	}
	slices.SortStableFunc(r.Indexes, func(a, b Index) int { return cmp.Compare(a.Alias, b.Alias) })
	return err
}

func (p Pipeline) readLag(ctx context.Context, r *Report) error {
	spans, err := p.Kafka.Backlog(ctx, p.Kafka.Topics()...)
	for _, span := range spans { // a topic's partitions come together
		if len(r.Lag) == 0 || r.Lag[len(r.Lag)-1].Topic != span.Topic.Name {
			r.Lag = append(r.Lag, Lag{Topic: span.Topic.Name, Kind: span.Topic.Kind, Lane: span.Topic.Lane})
		}
		r.Lag[len(r.Lag)-1].Events += span.Len()
	}
	return err
}

func (p Pipeline) countDocuments(ctx context.Context, indexes []Index) error {
	for i, index := range indexes {
		if index.State == state.Serving {
			count, err := p.Engine.Count(ctx, index.Name)
			if err != nil {
				return err
			}
			indexes[i].Documents = &count
		}
	}
	return nil
}

func (r *Report) findProblems() {
	r.Problems = append(r.Problems, instanceProblems(r.Instances)...)
	if r.DeadCount > 0 {
		r.Problems = append(r.Problems, fmt.Sprintf("there are dead letters (%d): see `tidelta dead list`", r.DeadCount))
	}
	for _, notice := range r.Notices {
		if isProblem(notice) {
			r.Problems = append(r.Problems, notice.Message)
		}
	}
	// Another store's run may have succeeded since, so a stale index is what shows that it is still owed.
	failed := slices.IndexFunc(r.Runs, func(run state.Run) bool { return run.Automatic && run.Failure != "" })
	if failed == 0 || failed > 0 && slices.ContainsFunc(r.Indexes, func(index Index) bool { return index.Stale != "" }) {
		r.Problems = append(r.Problems, unfinished(r.Runs[failed]))
	}
}

func unfinished(run state.Run) string {
	return fmt.Sprintf("a rebuild is owed (%s), and did not finish: %s", run.Reason, run.Failure)
}

// instanceProblems lists the roles that nobody has, and what the instances are retrying.
func instanceProblems(instances []state.Instance) []string {
	if len(instances) == 0 {
		return []string{"no instance is running: start `tidelta run`"}
	}
	var problems []string
	for _, role := range []state.Role{state.RolePoller, state.RoleConsumers} {
		if !slices.ContainsFunc(instances, func(i state.Instance) bool { return slices.Contains(i.Roles, role) }) {
			problems = append(problems, "no instance has the role "+string(role))
		}
	}
	for _, instance := range instances {
		problems = append(problems, instance.Troubles...)
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

// isProblem reports whether a notice means that searches may be wrong.
func isProblem(n state.Notice) bool {
	return n.Topic == state.NoticeAlias || n.Topic == state.NoticeOutbox
}
