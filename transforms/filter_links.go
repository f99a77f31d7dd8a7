package transforms

import (
	"slices"
	"strings"
)

// FilterCategory.Around misses categories created after the contract's document. That matters for an entry with several paths:
// one path may pass an included category, and another the new category. So such an entry has a key for each parent-child link
// above it, and FilterCategory.Links lists the links towards included categories. If the entry has an unlisted link from the
// same parent as a listed link, it has a path that avoids the included categories.

// maxLinkRanges caps the range queries for a row's Links, since each costs a look-up in every index segment.
const maxLinkRanges = 50

func linkKey(catalog, parent, child int64) string {
	return keyLink.ofCategory(catalog, parent) + "/" + formatID(child)
}

func parentPrefix(link string) string { return link[:strings.LastIndexByte(link, '/')+1] }

// branchesOff reports whether the entry has a link that is not in links, but has the same parent as a link in links.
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

// branchOffQueries expresses branchesOff as range queries over the gaps between the sorted link keys.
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
