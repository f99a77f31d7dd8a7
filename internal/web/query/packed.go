package query

import (
	"bytes"
	"context"
	"strings"

	"github.com/klauspost/compress/s2"

	"tidelta/internal/search"
)

const (
	// packedEntry is the memory of a packed entry, besides its source and its keys.
	packedEntry = 1 << 10
	// keyHeader is the memory of a key, besides its text.
	keyHeader = 24
	// dictionarySize is the most that a dictionary and its table take.
	dictionarySize = 128 << 10
)

// packedSource is an item's document, compressed against the first of its page. The items of a family
// differ so little that a reply's twenty thousand can be held until they are written.
type packedSource struct {
	dictionary *s2.Dict
	compressed []byte
}

// pack replaces each document that nothing else in a reply draws on with what decides whether it is shown, and its source.
func pack(ctx context.Context, documents []entryDocument, hits []search.Hit) error {
	var dictionary *s2.Dict
	var buffer []byte
	saved := 0
	for i := range documents {
		d, source := &documents[i], hits[i].Source
		if d.Listing != nil || d.AttributeDetails != nil || len(d.Relationship.Item) > 0 {
			continue
		}
		if dictionary == nil {
			dictionary = s2.MakeDict(bytes.Clone(source[:min(len(source), s2.MaxDictSize)]), nil)
			saved -= dictionarySize
		}
		buffer = dictionary.Encode(buffer[:cap(buffer)], source)

		// A decoded text keeps its whole source in memory, so each is copied.
		packed := entryDocument{
			Type: strings.Clone(d.Type), Entitlement: d.Entitlement, indexedPrice: strings.Clone(d.indexedPrice),
			packed: packedSource{dictionary, bytes.Clone(buffer)},
		}
		packed.ID.Entry, packed.Relationship.Product.ID = strings.Clone(d.ID.Entry), strings.Clone(d.Relationship.Product.ID)
		for at, key := range packed.Entitlement.Keys {
			packed.Entitlement.Keys[at] = strings.Clone(key)
			saved -= keyHeader + len(key)
		}
		saved += decodedSize*len(source) - packedEntry - len(buffer)
		*d = packed
	}
	if saved < 0 {
		return take(ctx, -saved)
	}
	giveBack(ctx, saved)
	return nil
}

// unpacked returns the whole of a document that may be packed.
func (sc *scope) unpacked(d *entryDocument) *entryDocument {
	if d.packed.dictionary == nil {
		return d
	}
	var whole entryDocument
	source, err := d.packed.dictionary.Decode(nil, d.packed.compressed)
	if err == nil {
		err = sc.decodeEntry(source, &whole)
	}
	if err != nil {
		panic(err) // it was decoded once before it was packed
	}
	return &whole
}
