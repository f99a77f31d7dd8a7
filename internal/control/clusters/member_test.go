package clusters

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/state"
)

// The admitted function returns a Member that is ready to call Join, without running Member.Admit.
// Each Member gets its own connection pool and its own engine cluster id.
func admitted(t *testing.T, database *testbed.Database, id string) *Member {
	db, err := sql.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	return &Member{Servers: Servers{Env: "auth", DB: db}, ID: id, seen: state.Clusters{EngineCluster: "of " + id, KafkaCluster: "shared"}}
}

func join(t *testing.T, m *Member) error {
	return m.Join(t.Context(), state.Instance{ID: m.ID, Roles: state.Roles, Troubles: []string{}, Servers: []string{}})
}

func TestOneOfTheInstancesThatJoinAtOnceGetsIn(t *testing.T) {
	database := testbed.NewDatabase(t)
	var members []*Member
	for i := range 6 {
		members = append(members, admitted(t, database, fmt.Sprint(i)))
	}
	for _, moving := range []bool{false, true} {
		var joined atomic.Int32
		var joining sync.WaitGroup
		for _, m := range members {
			m.moving = moving
			joining.Go(func() {
				if join(t, m) == nil {
					joined.Add(1)
				}
			})
		}
		joining.Wait()
		if rows := database.Int("SELECT count(*) FROM tidelta.instance"); joined.Load() != 1 || rows != 1 {
			t.Errorf("moving=%t: %d have joined, and %d are listed", moving, joined.Load(), rows)
		}
		database.Exec("DELETE FROM tidelta.instance")
	}
}

func TestAnInstanceThatSleptThroughAMoveCannotUseTheDatabase(t *testing.T) {
	database := testbed.NewDatabase(t)
	sleeper, mover := admitted(t, database, "sleeper"), admitted(t, database, "mover")
	testbed.Must(t, join(t, sleeper))
	database.Exec("UPDATE tidelta.instance SET seen_at = seen_at - $1::interval", state.BeatLasts)
	sleeper.standing.Load().lastBeat = time.Now().Add(-state.BeatLasts)
	// The sleeper's heartbeat has expired, but it may still write until another instance switches the installation's clusters.
	testbed.Must(t, state.SetPaused(t.Context(), sleeper.DB, false))

	mover.moving = true
	testbed.Must(t, join(t, mover))
	if err := state.SetPaused(t.Context(), sleeper.DB, true); !errors.Is(err, errMoved) {
		t.Errorf("its write gives %v", err)
	}
}
