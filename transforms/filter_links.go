package transforms

import (
	"slices"
	"strings"
)

// A row's Around lacks a category that is newer than the contract's document. An entry with one path needs no Around, but one
// with several may pass a nearer row on one path and the new category on another. So such an entry has a key for each link
// above it, and a row lists its Links towards the nearer rows. Any other link from one of their parents goes around them.

// mostLinkRanges bounds what a row's Links cost a search, as each range is a look-up in every segment of the index.
const mostLinkRanges = 50

func linkKey(catalog, parent, child int64) string {
	return keyLink.ofCategory(catalog, parent) + "/" + formatID(child)
}

// parentPart is what a link's key has in common with those of its parent's other links.
func parentPart(link string) string { return link[:strings.LastIndexByte(link, '/')+1] }

// turnsOff reports whether an entry has a link that is not among some sorted ones, and shares its parent with one of them.
func (e *Entitlement) turnsOff(links []string) bool {
	return slices.ContainsFunc(e.Keys, func(key string) bool {
		if !strings.HasPrefix(key, keyLink.of("")) {
			return false
		}
		_, isListed := slices.BinarySearch(links, key)
		first, _ := slices.BinarySearch(links, parentPart(key))
		return !isListed && first < len(links) && parentPart(links[first]) == parentPart(key)
	})
}

// turnOffQueries is turnsOff for the engine: the ranges of keys between the links. It gives none if they are too many.
func turnOffQueries(field string, links []string) (ranges []Query) {
	const afterAnyID = "~"
	between := func(low, high string) {
		ranges = append(ranges, Query{"range": Query{field: Query{"gt": low, "lt": high}}})
	}
	for i, link := range links {
		parent := parentPart(link)
		if i == 0 || parentPart(links[i-1]) != parent {
			between(parent, link)
		}
		if i+1 < len(links) && parentPart(links[i+1]) == parent {
			between(link, links[i+1])
		} else {
			between(link, parent+afterAnyID)
		}
	}
	if len(ranges) > mostLinkRanges {
		return nil
	}
	return ranges
}
