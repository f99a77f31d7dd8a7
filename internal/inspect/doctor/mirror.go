package doctor

import (
	"context"
	"fmt"

	"tidelta/internal/retry"
	"tidelta/sql/mirrordb"
)

// examineMirror reports whether the database should have the Commerce tables by now. It leaves a
// server that does not answer to the other areas.
func (d Doctor) examineMirror(ctx context.Context, n *notes) bool {
	if d.Deltas == "" {
		return true
	}
	isMirror, err := mirrordb.CheckUse(ctx, d.DB, d.Deltas == "mirror")
	if retry.IsFatal(err) {
		n.add(Blocks, "the database does not suit TIDELTA_DELTAS", err.Error())
		return false
	} else if err != nil || d.Deltas != "mirror" {
		return true
	}
	if d.Kafka != nil {
		d.checkSourceTopic(ctx, n)
	}
	if !isMirror {
		n.ok("the database is empty, and `tidelta run` will make the mirror's tables")
		return false
	}
	status, _ := mirrordb.ReadStatus(ctx, d.DB) // nil until the schema is migrated
	if status == nil {
		return true
	}
	level := Warning
	if status.Stopped {
		level = Blocks
	}
	for _, problem := range status.Problems {
		n.add(level, "the mirror is not up to date", problem)
	}
	if len(status.Problems) == 0 {
		n.ok("%s", status.Summary)
	}
	return status.Ready
}

func (d Doctor) checkSourceTopic(ctx context.Context, n *notes) {
	switch topic, err := d.Kafka.FindSourceTopic(ctx); {
	case err != nil:
		n.add(Blocks, err.Error(), "let tidelta read the source topic and write the signal topic")
	case topic.Partitions == 0:
		n.ok("`tidelta run` will make the topic %s: start it before the connector", topic.Name)
	case topic.Partitions > 1:
		n.add(Blocks, fmt.Sprintf("%s has %d partitions", topic.Name, topic.Partitions), "delete it, so that `tidelta run` makes it with one")
	case d.Kafka.SourceIsCompacted(ctx):
		n.add(Blocks, topic.Name+" is compacted", "set its cleanup.policy to delete")
	}
}
