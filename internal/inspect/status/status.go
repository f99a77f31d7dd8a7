// Package status implements `tidelta status` and `tidelta wait`.
//
//	status.go  the report, and its list of problems
//	indexes.go  lag.go  brake.go  mirror.go  contracts.go  one section each
//	obstacles.go  missing roles and failing servers
//	text.go  the report for a terminal
//	wait.go  waiting for changes and runs
package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"tidelta/internal/control/clusters"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	shownRuns        = 5    // keeps the report on one screen
	shownLetters     = 10   // `tidelta dead list` shows the other dead letters
	shownAttachments = 1000 // keeps the JSON small when a whole file server is down
	// askTimeout limits the wait for Kafka and the engine, so that the report comes quickly even if one of them is down.
	askTimeout = 5 * time.Second
)

// Pipeline has the clients that Read and Wait use.
type Pipeline struct {
	Env    string
	DB     *sql.DB
	Kafka  *producer.Producer
	Engine *search.Client
	Custom []shop.CustomQuery
}

// Capture returns the manager of the capture triggers.
func (p Pipeline) Capture() changes.Capture { return changes.Capture{DB: p.DB, Custom: p.Custom} }

// Servers returns the connections to the database, Kafka and the engine, for the checks in package clusters.
func (p Pipeline) Servers() clusters.Servers {
	return clusters.Servers{Env: p.Env, DB: p.DB, Kafka: p.Kafka, Engine: p.Engine}
}

// Report is the state of one installation. It is what `status --json` prints.
type Report struct {
	Env         string               `json:"env"`
	Now         time.Time            `json:"now"`
	OK          bool                 `json:"ok"` // true if Problems is empty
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
	Stores      []Store              `json:"stores"`
	Runs        []state.Run          `json:"runs"`
	Healing     state.Healing        `json:"healing"`
	DeadCount   int64                `json:"dead_letter_count"`
	DeadLetters []state.DeadLetter   `json:"dead_letters"` // only the oldest, up to shownLetters
	Dropped     state.DroppedLetters `json:"dropped_letters"`
	Notices     []state.Notice       `json:"notices"`

	// ContractFaults do not count as Problems, since the indexes still equal the database.
	ContractFaults []ContractFault `json:"contract_faults"`

	// An unreadable attachment does not count as a problem, since its products are still indexed.
	AttachmentFailureCount int64                     `json:"attachment_failure_count"`
	AttachmentFailures     []state.AttachmentFailure `json:"attachment_failures"` // limited to shownAttachments failures
}

// Backlog counts the changes that have not reached Kafka.
type Backlog struct {
	Deltas     changes.Waiting `json:"deltas"`
	Outbox     changes.Waiting `json:"outbox"`
	SecondLook int64           `json:"second_look"`
}

// Read builds the status report. If Kafka or the engine fails, Read lists that in Problems instead of returning an error.
func (p Pipeline) Read(ctx context.Context) (Report, error) {
	r := Report{Env: p.Env, Problems: []string{}, Lag: []Lag{}, Indexes: []Index{}, ContractFaults: []ContractFault{}}
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return r, err
	}
	for _, read := range []func(context.Context, *Report) error{p.readState, p.readBrake, p.readMirror, p.readIndexes} {
		if err := read(ctx, &r); err != nil {
			return r, err
		}
	}
	rates, ratesErr := state.Rates(ctx, p.DB, StallAfter)
	unfinishedRuns, runsErr := state.UnfinishedRuns(ctx, p.DB)
	if err := cmp.Or(ratesErr, runsErr); err != nil {
		return r, err
	}

	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var kafkaErr, engineErr, clustersErr error
	var asking sync.WaitGroup
	asking.Go(func() { kafkaErr = p.readLag(ctx, &r) })
	asking.Go(func() { engineErr = p.askEngine(ctx, &r) })
	asking.Go(func() { clustersErr = p.Servers().Check(ctx) })
	asking.Wait()
	r.Paused = installation.Paused()
	// If the servers belong to a different cluster, the lag and document counts mean nothing, so list only this problem.
	if errors.As(clustersErr, new(*clusters.Mismatch)) {
		r.Problems = []string{clustersErr.Error()}
		return r, nil
	}

	blockers := failures(r.Instances, kafkaErr, engineErr)
	if r.Paused {
		blockers = slices.Insert(blockers, 0, fmt.Sprintf("PAUSED since %s: nothing is indexed until `tidelta resume`", installation.PausedAt.UTC().Format(time.RFC3339)))
	}
	r.findProblems(blockers, rates, unfinishedRuns)
	return r, nil
}

// findProblems adds the blockers (a pause or an outage), and the problems that it finds in the report, to r.Problems.
// It lists stalled indexing only if no other problem already explains the stall.
func (r *Report) findProblems(blockers []string, rates []state.Rate, unfinishedRuns []state.Run) {
	r.Problems = append(r.Problems, blockers...)
	r.Problems = append(r.Problems, r.indexProblem(unfinishedRuns))
	if r.DeadCount > 0 {
		r.Problems = append(r.Problems, fmt.Sprintf("there are dead letters (%d): see `tidelta dead list`", r.DeadCount))
	}
	if r.Dropped.Count > 0 {
		r.Problems = append(r.Problems, fmt.Sprintf("dead letters were dropped (%d, such as %q), and their documents may be missing or out of date: "+
			"mend the data, then run `tidelta dead retry`", r.Dropped.Count, r.Dropped.Example))
	}
	explained := len(blockers) > 0 || r.Mirror != nil && len(r.Mirror.Problems) > 0
	for _, notice := range r.Notices {
		explained = explained || notice.Topic == state.NoticeOutbox
		if isProblem(notice) {
			r.Problems = append(r.Problems, notice.Message)
		}
	}
	if !explained {
		r.Problems = append(r.Problems, r.stall(rates))
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(problem string) bool { return problem == "" })
	r.OK = len(r.Problems) == 0
}

func (p Pipeline) readState(ctx context.Context, r *Report) error {
	var errs [14]error
	r.Now, errs[0] = p.DB.Now(ctx)
	r.Instances, errs[1] = state.Instances(ctx, p.DB)
	r.Runs, errs[2] = state.RecentRuns(ctx, p.DB, shownRuns)
	r.Healing, errs[3] = state.ReadHealing(ctx, p.DB)
	r.DeadCount, errs[4] = state.CountDeadLetters(ctx, p.DB)
	r.DeadLetters, errs[5] = state.DeadLetters(ctx, p.DB, shownLetters)
	r.Notices, errs[6] = state.Notices(ctx, p.DB)
	r.Dropped, errs[7] = state.ReadDroppedLetters(ctx, p.DB)
	r.Capture, errs[8] = p.Capture().State(ctx)
	r.Sweep, errs[9] = changes.ReadSweepBehind(ctx, p.DB)
	r.Backlog.Deltas, errs[10] = changes.WaitingInDeltas(ctx, p.DB)
	r.Backlog.Outbox, errs[11] = changes.WaitingInOutbox(ctx, p.DB)
	r.Backlog.SecondLook, errs[12] = changes.CountPending(ctx, p.DB)
	r.AttachmentFailures, r.AttachmentFailureCount, errs[13] = state.AttachmentFailures(ctx, p.DB, shownAttachments)
	if problem := r.Capture.Problem(); problem != "" {
		r.Problems = append(r.Problems, problem)
	}
	return cmp.Or(errs[:]...)
}

// isProblem reports whether a notice means that searches may be wrong.
func isProblem(n state.Notice) bool {
	return n.Topic == state.NoticeAlias || n.Topic == state.NoticeOutbox
}
