package query

import (
	"bytes"
	"context"
	"strings"

	"github.com/klauspost/compress/s2"

	"tidelta/internal/search"
)

const (
	// packedEntry is the memory of a compressed entry, not counting its JSON and its entitlement keys.
	packedEntry = 1 << 10
	// keyHeader is the memory of an entitlement key, not counting its text.
	keyHeader = 24
	// dictionarySize is the most memory that a compression dictionary takes.
	dictionarySize = 128 << 10
)

// packedSource is an item's JSON, compressed with the first item of its page as the dictionary. The items of a family differ
// so little that maxRelated packed items fit in memory.
type packedSource struct {
	dictionary *s2.Dict
	compressed []byte
}

// pack compresses the documents of items. Only the price and the fields that decide visibility stay decoded.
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

		// A decoded string keeps its whole JSON source alive, so each string is copied.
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
		panic(err) // the same bytes decoded before they were packed
	}
	return &whole
}
