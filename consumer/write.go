package consumer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tidelta/internal/control/brake"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql/state"
)

const (
	// chunkBytes is how many bytes of documents are sent at a time, which bounds a batch's memory.
	chunkBytes = 1 << 20
	// A request may exceed chunkBytes to keep one id's documents together. At largestChunk bytes, it is sent regardless.
	largestChunk = 8 * chunkBytes
)

type buffers struct {
	bodies            []byte
	incoming, serving request
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{bodies: make([]byte, 0, chunkBytes*5/4)} }}

// write builds a batch's documents, and sends those that have changed. It returns the ids that must be read again.
func (g *group) write(ctx context.Context, b batch, r reading, end *roundEnd) (again []int64, err error) {
	memory := spareBuffers.Get().(*buffers)
	writes := brake.Writes{
		Live: g.topic.Lane == event.Live, Read: cmp.Or(b.firstFailed, r.ended),
		Holds: r.Holds, Serving: slices.Collect(maps.Values(r.serving)),
	}
	to := &sender{
		engine: g.Engine, db: g.DB, env: g.Env, targets: r.Targets, ticket: r.ticket, age: batchAge{r.began, b.overruns > 0},
		incoming: &memory.incoming, serving: &memory.serving,
		tally: &tally{touched: map[string]bool{}, changed: map[change][]string{}},
	}
	all := b.items()
	err = buildInChunks(b, r.rows, all, &memory.bodies, func(sets []*documentSet) error {
		defer func(began time.Time) { to.tally.waited += time.Since(began) }(time.Now())
		if err := claim(ctx, g.DB, r.ticket, r.Targets, sets); err != nil {
			return err
		}
		if err := screen(ctx, g.Brake, writes, sets); err != nil {
			return err
		}
		if b.run == "" {
			keepFormerNames(ctx, g.DB, g.Engine, r.Targets, sets)
		}
		// While live changes are arriving, a rebuild refreshes with each request. Otherwise the engine's indexing buffer would grow,
		// and flushing it would delay live writes by a second or more.
		return to.send(ctx, sets, len(memory.bodies), b.run != "" && g.traffic.busy())
	})
	if err != nil {
		return nil, err // the buffers are not reused, since a failed request may still be reading them
	}
	spareBuffers.Put(memory)
	return all.idsWith(contested), g.record(ctx, b, r, all, to.tally, end)
}

func buildInChunks(b batch, rows *index.Batch, all items, bodies *[]byte, flush func([]*documentSet) error) error {
	var sets []*documentSet
	var set *documentSet
	*bodies = (*bodies)[:0]
	err := rows.Each(func(d index.Document) error {
		startsSet := set == nil || set.item.id != d.Source || set.alias != index.KeyOf(b.kind, d.Store)
		if len(*bodies) >= chunkBytes && startsSet || len(*bodies) >= largestChunk {
			if err := flush(sets); err != nil {
				return err
			}
			sets, *bodies = nil, (*bodies)[:0]
		}
		if startsSet || sets == nil {
			set = &documentSet{item: all.find(d.Source), alias: index.KeyOf(b.kind, d.Store)}
			sets = append(sets, set)
		}
		switch {
		case b.salvage != nil && !b.salvage.find(d.Source).hasFailed(d.ID):
			// This batch only deletes obsolete documents of ids that failed (see setAside). Skip any document that did not fail.
			d.Body, d.Err = nil, errUnbuilt
		case b.salvage != nil && d.Err != nil:
			set.item.unbuilt = append(set.item.unbuilt, d)
		case d.Err != nil:
			set.item.fail(d.ID, d.Err)
		case d.Body != nil:
			*bodies = append(*bodies, d.Body...) // d.Body is valid only during this call
			d.Body = (*bodies)[len(*bodies)-len(d.Body):]
		}
		set.documents = append(set.documents, d)
		set.digests = append(set.digests, state.DigestOf(d.ID, index.Content(d.Body)))
		return nil
	})
	if err != nil {
		return err
	}
	return flush(sets)
}
