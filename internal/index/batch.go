package index

import (
	"bytes"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/search"
	"tidelta/transforms"
)

// Document is what one _id must hold.
type Document struct {
	Store, Source int64
	ID            string
	// Body is compact JSON, or nil if the _id must not exist. It is valid only during the yield.
	Body []byte
	// Fields must be mapped before Body is sent.
	Fields []search.Field
	// Err says why this _id cannot be built. Body is then nil, but the _id is not to be deleted.
	Err error
}

// Content returns one of our documents without its last key, __meta, which says when it was built.
func Content(document []byte) []byte {
	at := bytes.LastIndex(document, []byte(`,"__meta":`))
	if at < 0 || bytes.Count(document[at:], []byte(",")) > 1 {
		return document
	}
	return document[:at]
}

// Batch holds the rows of some ids. It outlives its snapshot, but not the context of its Read.
type Batch struct {
	scope    scope
	stores   []transforms.Store
	fallback bool
	now      time.Time
	write    func(*writer) error
	custom   []custom
	cycles   [][]int64
}

// Each yields every _id that the batch's ids can have, store by store, and stops at yield's error.
func (b *Batch) Each(yield func(Document) error) (err error) {
	defer Contain(&err)
	w := &writer{batch: b, yield: yield}
	w.meta = []byte(`"__meta":{"modified":"` + b.now.UTC().Format(time.RFC3339Nano) + `"}}`)
	w.encoder = json.NewEncoder(&w.encoded)
	w.encoder.SetEscapeHTML(false)
	for i := range b.stores {
		w.store = &b.stores[i]
		w.views, w.prefixes = w.store.Views(b.fallback), b.scope.prefixes(w.store)
		if err := b.write(w); err != nil {
			return err
		}
	}
	return nil
}

// Cycles returns the cycles that Each has met in the hierarchy, each as its sorted category ids.
func (b *Batch) Cycles() [][]int64 {
	slices.SortFunc(b.cycles, slices.Compare)
	b.cycles = slices.CompactFunc(b.cycles, slices.Equal)
	return b.cycles
}

// writer encodes and yields the documents of one store after another.
type writer struct {
	store *transforms.Store
	views []transforms.View

	batch    *Batch
	yield    func(Document) error
	prefixes []string
	custom   part
	meta     []byte
	encoder  *json.Encoder
	encoded  bytes.Buffer
	body     []byte
}

// trees returns the store's tree of each catalog, and notes their cycles.
func (w *writer) trees(hierarchy *transforms.Hierarchy) []*transforms.Tree {
	trees := hierarchy.Trees(w.store)
	for _, tree := range trees {
		w.batch.cycles = append(w.batch.cycles, tree.Cycles...)
	}
	return trees
}

// part is some of a document's members, encoded, so that documents can share the work.
type part struct {
	members []byte // each followed by a comma; empty: the part is not built
	fields  []search.Field
	err     error
}

func (p *part) built() bool { return len(p.members) > 0 || p.err != nil }

func (p *part) reset() { *p = part{members: p.members[:0], fields: p.fields[:0]} }

// encode fills a part from a struct that has at least one member.
func (w *writer) encode(p *part, members any) {
	w.encoded.Reset()
	if p.err = w.encoder.Encode(members); p.err == nil {
		object := w.encoded.Bytes()
		p.members = append(append(p.members[:0], object[1:len(object)-len("}\n")]...), ',')
	}
}

// emit yields the document that is made of parts, or its absence if there are none. position counts
// the documents of one id, by language and then by catalog.
func (w *writer) emit(position int, source int64, parts ...*part) error {
	d := Document{Store: w.store.ID, Source: source, ID: w.batch.scope.documentID(w.prefixes[position], source)}
	if len(parts) == 0 {
		return w.yield(d)
	}
	if len(w.batch.custom) > 0 {
		parts = append(parts, w.customPart(position, source))
	}
	fields := 0
	w.body = append(w.body[:0], '{')
	for _, p := range parts {
		if d.Err = p.err; d.Err != nil {
			return w.yield(d)
		}
		w.body, fields = append(w.body, p.members...), fields+len(p.fields)
	}
	w.body = append(w.body, w.meta...)
	d.Body, d.Fields = w.body, slices.Grow(d.Fields, fields)
	for _, p := range parts {
		d.Fields = append(d.Fields, p.fields...)
	}
	return w.yield(d)
}

// emitWhole yields a document that shares nothing, or its absence if it is nil.
func emitWhole[T any](w *writer, position int, source int64, document *T, err error) error {
	if document == nil && err == nil {
		return w.emit(position, source)
	}
	whole := part{err: err}
	if err == nil {
		w.encode(&whole, document)
	}
	return w.emit(position, source, &whole)
}

// emitPerLanguage yields the documents of a type that has one for each id and language.
func emitPerLanguage[T any](w *writer, ids []int64, document func(transforms.View, int64) *T) error {
	for _, id := range ids {
		for position, view := range w.views {
			if err := emitWhole(w, position, id, document(view, id), nil); err != nil {
				return err
			}
		}
	}
	return nil
}
