package query

import (
	"bytes"
	"context"
	"strings"

	"github.com/klauspost/compress/s2"

	"tidelta/internal/search"
)

const (
	packedEntry    = 1 << 10   // bytes of memory for a compressed entry, not counting its JSON and its entitlement keys
	keyHeader      = 24        // bytes of memory for an entitlement key, not counting its text
	dictionarySize = 128 << 10 // bytes of memory for a compression dictionary, at most
)

// packedSource is an item's compressed JSON. The compression dictionary is the JSON of the first item in the same page of hits.
// A family's items are very alike and compress well, so even a reply with the maximum of maxRelated items fits in memory.
type packedSource struct {
	dictionary *s2.Dict
	compressed []byte
}

// pack saves memory by replacing each item in `documents` with its compressed JSON, taken from the matching search hit.
// An item's ids, price and visibility fields stay readable without decompression.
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

		// A decoded string points into the hit's JSON and would keep all of it in memory, so each string is copied.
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
		panic(err) // cannot happen: these bytes were decoded successfully before they were compressed
	}
	return &whole
}
