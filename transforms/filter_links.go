package transforms

import (
	"slices"
	"strings"
)

// A row's Around lacks any category that is newer than the contract's document. That matters only for an entry with several
// paths, which may pass a nearer row on one path and the new category on another. So such an entry has a key for each link
// above it, and a row lists the Links that lead towards its nearer rows. An entry with a different link from the same parent
// has a path around the nearer rows.

// maxLinkRanges bounds the cost of a row's Links to a search: each range is a look-up in every segment of the index.
const maxLinkRanges = 50

func linkKey(catalog, parent, child int64) string {
	return keyLink.ofCategory(catalog, parent) + "/" + formatID(child)
}

func parentPrefix(link string) string { return link[:strings.LastIndexByte(link, '/')+1] }

// branchesOff reports whether the entry has a link that is not in the sorted links, but starts at the same parent as one.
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

// branchOffQueries is branchesOff as engine queries: the key ranges between the links. Past maxLinkRanges it returns none.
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
