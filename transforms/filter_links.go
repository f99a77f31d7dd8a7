package transforms

import (
	"slices"
	"strings"
)

// A contract's filter can exclude a category A but include its descendant B. An entry under B is still excluded if a second path
// leads from A to the entry without passing through B. FilterCategory.Around finds such entries, but misses paths through
// categories that were created after the contract's document was built.
//
// This file finds those paths too. An entry with several paths has an Entitlement key for each parent-child link above it.
// FilterCategory.Links lists the links that lead from A to B. If Links has A/B but not A/C, then an entry with the key A/C has
// a path that avoids B.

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

// branchOffQueries is the query form of branchesOff. Its range queries match any key "A/C" that is not in `links`, although
// some "A/B" is. It returns nil if that takes more than maxLinkRanges queries.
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
