package transforms

import (
	"slices"
	"strings"
)

// A contract's filter can exclude a category but include some of its descendants. An entry below both is still excluded if it
// has a second path from the excluded category that avoids those descendants. FilterCategory.Around finds such entries, but
// misses paths through categories that were created after the contract's document was built.
//
// The keys in this file close that gap. An entry with several paths has a key for each parent-child link above it, and
// FilterCategory.Links lists the links that lead to the included descendants. If Links has A/B but not A/C, then an entry with
// the key A/C has a path that avoids them.

// maxLinkRanges caps the range queries that branchOffQueries builds, since each costs a look-up in every index segment.
const maxLinkRanges = 50

func linkKey(catalog, parent, child int64) string {
	return keyLink.ofCategory(catalog, parent) + "/" + formatID(child)
}

func parentPrefix(link string) string { return link[:strings.LastIndexByte(link, '/')+1] }

// branchesOff reports whether the entry has a parent/child link "A/C" that is not in `links`, although some "A/B" is.
func (e *Entitlement) branchesOff(links []string) bool {
	return slices.ContainsFunc(e.Keys, func(key string) bool {
		if !strings.HasPrefix(key, keyLink.of("")) {
			return false
		}
		_, isListed := slices.BinarySearch(links, key)
		first, _ := slices.BinarySearch(links, parentPrefix(key))
		return !isListed && first < len(links) && parentPrefix(links[first]) == parentPrefix(key)
	})
}

// branchOffQueries builds range queries for the keys that branchesOff looks for. It returns nil if there are too many.
func branchOffQueries(field string, links []string) (ranges []Query) {
	const afterAnyID = "~"
	between := func(low, high string) {
		ranges = append(ranges, Query{"range": Query{field: Query{"gt": low, "lt": high}}})
	}
	for i, link := range links {
		parent := parentPrefix(link)
		if i == 0 || parentPrefix(links[i-1]) != parent {
			between(parent, link)
		}
		if i+1 < len(links) && parentPrefix(links[i+1]) == parent {
			between(link, links[i+1])
		} else {
			between(link, parent+afterAnyID)
		}
	}
	if len(ranges) > maxLinkRanges {
		return nil
	}
	return ranges
}
