package instance

import (
	"context"

	"tidelta/delta"
	"tidelta/delta/mirror"
	"tidelta/delta/sweep"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
)

// origin is how the Commerce tables come to be in the database, and how we learn of their changes.
type origin interface {
	// Prepare comes before anything else uses the database.
	Prepare(context.Context) error
	// Lead calls work once the tables can be indexed, and keeps them current while it runs.
	Lead(ctx context.Context, work func(context.Context) error) error
	// Sources are what the poller asks for changes.
	Sources() []delta.Source
}

func (i *Instance) chooseOrigin() origin {
	if i.Mirror != nil {
		return &mirror.Mirror{Definition: *i.Mirror, Env: i.Env, DB: i.DB, Kafka: i.Kafka, Retries: &i.retries, Wake: i.schedule.Wake}
	}
	return shopDatabase{i.DB, i.Share}
}

// newSweep has nothing to sweep in a mirror, which reports all that it writes.
func (i *Instance) newSweep() *sweep.Sweep {
	var tracked []changes.Tracked
	if i.Mirror == nil {
		tracked = changes.Track("", i.Custom)
	}
	return sweep.New(i.DB, tracked, i.Sweep)
}

// shopDatabase is the one that Commerce itself writes to.
type shopDatabase struct {
	db    *sql.DB
	share bool
}

func (s shopDatabase) Prepare(ctx context.Context) error {
	_, err := mirrordb.CheckUse(ctx, s.db, false)
	return err
}

func (shopDatabase) Lead(ctx context.Context, work func(context.Context) error) error {
	return work(ctx)
}

func (s shopDatabase) Sources() []delta.Source { return delta.Sources(s.db, s.share) }
