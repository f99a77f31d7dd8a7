package doctor

import (
	"context"
	"fmt"

	"tidelta/internal/retry"
	"tidelta/sql/mirrordb"
)

// examineMirror returns false if the Commerce tables cannot be checked, as when the mirror is still empty. It leaves
// connection errors for examineDatabase to report.
func (e *exam) examineMirror(ctx context.Context) bool {
	if e.Deltas == "" {
		return true
	}
	isMirror, err := mirrordb.CheckUse(ctx, e.DB, e.Deltas == "mirror")
	if retry.IsFatal(err) {
		e.add(Blocks, "the database does not suit TIDELTA_DELTAS", err.Error())
		return false
	} else if err != nil || e.Deltas != "mirror" {
		return true
	}
	if e.Kafka != nil {
		e.checkSourceTopic(ctx)
	}
	if !isMirror {
		e.ok("the database is empty, and `tidelta run` will make the mirror's tables")
		return false
	}
	status, _ := mirrordb.ReadStatus(ctx, e.DB) // the status is nil until the schema is migrated
	if status == nil {
		return true
	}
	level := Warning
	if status.Stopped {
		level = Blocks
	}
	for _, problem := range status.Problems {
		e.add(level, "the mirror is not up to date", problem)
	}
	if len(status.Problems) == 0 {
		e.ok("%s", status.Summary)
	}
	return status.Ready
}

func (e *exam) checkSourceTopic(ctx context.Context) {
	switch topic, err := e.Kafka.FindSourceTopic(ctx); {
	case err != nil:
		e.add(Blocks, err.Error(), "let tidelta read the source topic and write the signal topic")
	case topic.Partitions == 0:
		e.ok("`tidelta run` will make the topic %s: start it before the connector", topic.Name)
	case topic.Partitions > 1:
		e.add(Blocks, fmt.Sprintf("%s has %d partitions", topic.Name, topic.Partitions), "delete it, so that `tidelta run` makes it with one")
	case e.Kafka.SourceIsCompacted(ctx):
		e.add(Blocks, topic.Name+" is compacted", "set its cleanup.policy to delete")
	}
}
