package query

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/goccy/go-json"
)

const streamChunk = 64 << 10 // how many bytes of a reply are buffered for one write

// streamed is a value whose JSON may be too large for memory. writeTo writes the same JSON as json.Marshal, piece by piece.
type streamed interface{ writeTo(*stream) }

// stream writes JSON. After the first error it writes nothing more.
type stream struct {
	to      io.Writer
	pending bytes.Buffer
	encoder *json.Encoder
	err     error
}

func writeStream(to io.Writer, value any) error {
	s := &stream{to: to}
	s.encoder = json.NewEncoder(&s.pending)
	s.value(value)
	s.flush()
	return s.err
}

func (s *stream) flush() {
	if s.err == nil {
		_, s.err = s.to.Write(s.pending.Bytes())
	}
	s.pending.Reset()
}

func (s *stream) value(value any) {
	if parts, isStreamed := value.(streamed); isStreamed {
		parts.writeTo(s)
	} else {
		s.encode(value, "\n")
	}
}

// open writes a struct as a JSON object, but leaves out the closing brace so that more fields can follow.
func (s *stream) open(fields any) { s.encode(fields, "}\n") }

func (s *stream) encode(value any, withoutEnd string) {
	if err := s.encoder.Encode(value); err != nil {
		panic(err) // strings, integers and booleans always encode
	}
	s.pending.Truncate(s.pending.Len() - len(withoutEnd))
}

// The close method finishes a JSON object that s.open began. It writes a struct's fields and the closing brace.
func (s *stream) close(fields any) {
	brace := s.pending.Len()
	s.encode(fields, "\n")
	if s.pending.Len() == brace+len("{}") {
		s.pending.Truncate(brace)
		s.pending.WriteByte('}')
	} else {
		s.pending.Bytes()[brace] = ','
	}
}

// writeList writes `before` and then the members as a JSON array. If there are no members, it writes nothing.
func writeList[T any](s *stream, before string, members iter.Seq[T]) (written bool) {
	if members == nil {
		return false
	}
	separator := before + "["
	for member := range members {
		s.pending.WriteString(separator)
		separator, written = ",", true
		s.value(member)
		if s.pending.Len() >= streamChunk {
			s.flush()
		}
		if s.err != nil {
			break
		}
	}
	if written {
		s.pending.WriteByte(']')
	}
	return written
}

func writeEvenIfEmpty[T any](s *stream, before string, members iter.Seq[T]) {
	if !writeList(s, before, members) {
		s.pending.WriteString(before + "[]")
	}
}

// ProductsReply has the same JSON as Products. To save memory, it builds each entry's details only when it writes that entry.
type ProductsReply struct {
	products Products
	details  iter.Seq[detail] // if set, replaces products.Contents
}

// MarshalJSON encodes the whole reply in memory, for callers that do not stream it.
func (r ProductsReply) MarshalJSON() ([]byte, error) {
	var whole bytes.Buffer
	err := writeStream(&whole, r)
	return whole.Bytes(), err
}

func (r ProductsReply) writeTo(s *stream) {
	p := r.products
	start := `{"total":` + strconv.Itoa(p.Total) + `,"contents":`
	if r.details != nil {
		writeEvenIfEmpty(s, start, r.details)
	} else {
		writeEvenIfEmpty(s, start, slices.Values(p.Contents))
	}
	writeEvenIfEmpty(s, `,"facets":`, slices.Values(p.Facets))
	s.close(struct {
		Breadcrumbs []Breadcrumb `json:"breadCrumbTrailEntryView"`
		MetaData    any          `json:"metaData"`
	}{p.Breadcrumbs, p.MetaData})
}

// detail is an entry with its related entries. To save memory, each related entry is built only when it is written.
type detail struct {
	Entry
	items, components, associations iter.Seq[detail]
}

func (d detail) writeTo(s *stream) {
	first := d.Entry
	first.Attachments, first.Quantity, first.AssociationType = nil, "", ""
	s.open(&first)
	writeList(s, `,"items":`, d.items)
	writeList(s, `,"components":`, d.components)
	writeList(s, `,"merchandisingAssociations":`, d.associations)
	s.close(struct {
		Attachments     []Attachment `json:"attachments,omitempty"`
		Quantity        string       `json:"quantity,omitempty"`
		AssociationType string       `json:"associationType,omitempty"`
	}{d.Attachments, d.Quantity, d.AssociationType})
}

func (c Categories) writeTo(s *stream) {
	writeEvenIfEmpty(s, `{"contents":`, slices.Values(c.Contents))
	s.pending.WriteByte('}')
}

func (c Category) writeTo(s *stream) {
	children := c.Children
	c.Children = nil
	s.open(&c)
	writeList(s, `,"children":`, slices.Values(children))
	s.pending.WriteByte('}')
}
