package index

import (
	"bytes"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/search"
	"tidelta/transforms"
)

// Document is the expected content of one _id in an index.
type Document struct {
	Store, Source int64
	ID            string
	// Body is compact JSON, or nil if the _id must not exist. Its buffer is reused once the callback of Batch.Each returns.
	Body []byte
	// Fields lists the fields that must be in the index's mapping before Body is sent.
	Fields []search.Field
	// Err says why the document cannot be built. Body is then nil, but the existing document must not be deleted.
	Err error
}

// Content returns a document without its last key, __meta, which says when the document was built.
func Content(document []byte) []byte {
	at := bytes.LastIndex(document, []byte(`,"__meta":`))
	if at < 0 || bytes.Count(document[at:], []byte(",")) > 1 {
		return document
	}
	return document[:at]
}

// Batch has the database rows for some ids. It stays usable after the snapshot ends, until the context passed to Read ends.
type Batch struct {
	scope    scope
	stores   []transforms.Store
	ids      []int64
	fallback bool
	now      time.Time
	write    writeFunc
	custom   []custom
	cycles   [][]int64
}

// Each yields a Document for every _id that the batch's ids can have, store by store. It stops at yield's first error.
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

// Cycles returns the cycles that Batch.Each found in the category hierarchy, each as its sorted category ids.
func (b *Batch) Cycles() [][]int64 {
	slices.SortFunc(b.cycles, slices.Compare)
	b.cycles = slices.CompactFunc(b.cycles, slices.Equal)
	return b.cycles
}

// A writer encodes and yields a batch's documents, one store at a time.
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

func (w *writer) trees(hierarchy *transforms.Hierarchy) []*transforms.Tree {
	trees := hierarchy.Trees(w.store)
	for _, tree := range trees {
		w.batch.cycles = append(w.batch.cycles, tree.Cycles...)
	}
	return trees
}

// A part is a group of a document's JSON members, encoded once for all the documents that share it.
type part struct {
	members []byte // each member ends in a comma; empty until the part is built
	fields  []search.Field
	err     error
}

func (p *part) built() bool { return len(p.members) > 0 || p.err != nil }

func (p *part) reset() { *p = part{members: p.members[:0], fields: p.fields[:0]} }

// encode stores a struct's JSON members in p. The struct must encode to at least one member.
func (w *writer) encode(p *part, members any) {
	w.encoded.Reset()
	p.err = w.encoder.Encode(members)
	if p.err == nil {
		object := w.encoded.Bytes()
		p.members = append(append(p.members[:0], object[1:len(object)-len("}\n")]...), ',')
	}
}

// emit joins the parts into one document and yields it. With no parts, the Body is nil, which means a delete.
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
		if p.err != nil {
			d.Err = p.err
			return w.yield(d)
		}
		w.body = append(w.body, p.members...)
		fields += len(p.fields)
	}
	w.body = append(w.body, w.meta...)
	d.Body, d.Fields = w.body, slices.Grow(d.Fields, fields)
	for _, p := range parts {
		d.Fields = append(d.Fields, p.fields...)
	}
	return w.yield(d)
}

// eachPosition calls visit for every document that each id can have in the current store.
// `position` numbers one id's documents from 0, in order of language and then of catalog.
func (w *writer) eachPosition(visit func(position int, id int64) error) error {
	for _, id := range w.batch.ids {
		if w.batch.scope == storeItself && id != w.store.ID {
			continue
		}
		for position := range w.prefixes {
			if err := visit(position, id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) viewAt(position int) transforms.View {
	return w.views[position*len(w.views)/len(w.prefixes)]
}

// emitWhole builds and yields each document in one piece, sharing no encoded JSON between documents.
// A nil result from `build` means that the index must have no document with that _id.
func emitWhole[T any](w *writer, build func(position int, id int64) (*T, error)) error {
	return w.eachPosition(func(position int, id int64) error {
		document, err := build(position, id)
		if document == nil && err == nil {
			return w.emit(position, id)
		}
		whole := part{err: err}
		if err == nil {
			w.encode(&whole, document)
		}
		return w.emit(position, id, &whole)
	})
}

func writePerLanguage[T any](document func(transforms.View, int64) *T) writeFunc {
	return func(w *writer) error {
		return emitWhole(w, func(position int, id int64) (*T, error) { return document(w.views[position], id), nil })
	}
}
