package transforms

import "slices"

// Query is a condition in the engine's query language.
type Query = map[string]any

// Queries returns engine queries that are equivalent to f.Allows, one for each field prefix. A prefix is "" for a document's own
// fields, or a nested field's path plus a dot. The `share` function encodes a list of ids once for all the queries.
func (f *Filter) Queries(share func(IDList) any, prefixes ...string) (queries []Query) {
	included, excluded := f.Included.query(share), f.Excluded.query(share)
	for _, prefix := range prefixes {
		query := f.categoriesQuery(prefix + "entitlement.keys")
		// The entry's clause is the outermost, so a rule for the entry overrides a rule for its product.
		for _, field := range []string{"entitlement.product", "entitlement.entry"} {
			if len(f.Included) > 0 {
				query = anyOf(included(prefix+field), query)
			}
			if len(f.Excluded) > 0 {
				query = allOf(not(excluded(prefix+field)), query)
			}
		}
		queries = append(queries, query)
	}
	return queries
}

// The query method returns a function that builds a query for these ids. The engine is slow with long lists, so a long
// sequence of nearly consecutive ids becomes a range query, with the missing ids excluded.
func (l IDList) query(share func(IDList) any) func(field string) Query {
	const (
		widestStep      = 16   // a wider gap between ids ends a sequence, since listing the missing ids would cost too much
		shortestStretch = 1000 // a shorter sequence of ids is cheap enough to list one by one
		mostStretches   = 20   // the most range queries; each counts towards the engine's limit on clauses
	)
	var stretches []Query
	var single, missing IDList
	for len(l) > 0 {
		length := 1
		for length < len(l) && uint64(l[length]-l[length-1]) <= widestStep {
			length++
		}
		stretch, first, last := l[:length], l[0], l[length-1]
		l = l[length:]
		if length < shortestStretch || last-first >= 2*int64(length) || len(stretches) == mostStretches {
			single = append(single, stretch...)
			continue
		}
		stretches = append(stretches, Query{"gte": formatID(first), "lte": formatID(last)})
		for id := first; id < last; id++ {
			if !stretch.Has(id) {
				missing = append(missing, id)
			}
		}
	}
	sharedSingle, sharedMissing := share(single), share(missing)
	return func(field string) Query {
		among := func(ids any) Query { return Query{"terms": Query{field: ids}} }
		if len(stretches) == 0 {
			return among(sharedSingle)
		}
		ranges := mapSlice(stretches, func(bounds Query) Query { return Query{"range": Query{field: bounds}} })
		return anyOf(among(sharedSingle), allOf(anyOf(ranges...), not(among(sharedMissing))))
	}
}

// newData selects which optional clauses a query includes. These clauses keep the query correct for attribute values and
// categories that were added after the contract was indexed.
type newData struct{ values, categories bool }

// categoriesQuery matches the entries that the filter's CFCATGROUP rows allow. It drops optional clauses (see newData) if the
// query exceeds MaxFilterClauses. That cannot expose a forbidden entry: the Query API checks each entry with Filter.Allows too.
func (f *Filter) categoriesQuery(field string) (query Query) {
	for _, sees := range []newData{{values: true, categories: true}, {values: true}, {categories: true}, {}} {
		query = f.rowsQuery(field, sees)
		if countClauses(query) <= MaxFilterClauses {
			break
		}
	}
	return query
}

// rowsQuery builds one candidate for categoriesQuery, with the optional clauses that `sees` selects.
// Filter rows that have no conditions are merged into a few clauses.
func (f *Filter) rowsQuery(field string, sees newData) Query {
	var excluded, excludedByCatalog []Query
	// A category that is excluded without conditions goes into `partly` if the filter includes one of its descendants.
	// Otherwise it goes into `outright`.
	var included, outright, partly []int64
	var ofPartly FilterCategory
	applies := func(row FilterCategory, categories ...int64) Query {
		under := hasTerm(field, f.Under(categories...))
		if len(row.Nearer) == 0 {
			return under
		}
		ways := []Query{not(hasTerm(field, f.Under(row.Nearer...)))}
		if sees.categories {
			ways = append(ways, branchOffQueries(field, sortedSet(slices.Clone(row.Links)))...)
		}
		return anyOf(hasTerm(field, row.Around), allOf(under, anyOf(ways...)))
	}
	for _, row := range f.Categories {
		if row.Includes && row.Category != 0 {
			included = append(included, row.Category)
		}
		switch conditional := len(row.Groups) > 0; {
		case row.Includes && !conditional:
		case row.Category == 0:
			excludedByCatalog = append(excludedByCatalog, row.excludesQuery(field, sees))
		case conditional:
			excluded = append(excluded, allOf(applies(row, row.Category), row.excludesQuery(field, sees)))
		case len(row.Nearer) == 0:
			outright = append(outright, row.Category)
		default:
			partly = append(partly, row.Category)
			ofPartly.Nearer, ofPartly.Around = append(ofPartly.Nearer, row.Nearer...), append(ofPartly.Around, row.Around...)
			ofPartly.Links = append(ofPartly.Links, row.Links...)
		}
	}
	if len(outright) > 0 {
		excluded = append(excluded, applies(FilterCategory{}, outright...))
	}
	if len(partly) > 0 {
		excluded = append(excluded, applies(ofPartly, partly...))
	}
	if len(excludedByCatalog) > 0 {
		excluded = append(excluded, allOf(not(hasTerm(field, f.Under(included...))), anyOf(excludedByCatalog...)))
	}
	return not(excluded...)
}

// excludesQuery matches the entries that the row's conditions exclude. The caller must add the test for the row's category.
func (row *FilterCategory) excludesQuery(field string, sees newData) Query {
	groups := mapSlice(row.Groups, func(group ConditionGroup) Query {
		conditions := mapSlice(group.Conditions, func(c Condition) Query {
			if !sees.values {
				c.Attribute, c.Matches = 0, nil
			}
			return c.query(field, row.Includes)
		})
		return combine(group.Any, conditions...)
	})
	met := combine(row.Any, groups...)
	if row.Includes {
		return not(met)
	}
	return met
}

func (c Condition) query(field string, ofIncludingRow bool) Query {
	t := c.test(ofIncludingRow)
	found := matchesQuery(field, t.keys, t.matches)
	if len(t.listed) > 0 {
		found = anyOf(found, allOf(hasTerm(field, t.listed), not(hasTerm(field, []string{t.complete}))))
	}
	if c.Negated {
		return not(found)
	}
	return found
}

// countClauses counts clauses as the engine does: one for each simple condition, and one more for each negation.
func countClauses(query Query) (count int) {
	compound, isCompound := query["bool"].(Query)
	if !isCompound {
		return 1
	}
	if compound["must_not"] != nil {
		count++
	}
	for _, member := range compound {
		conditions, _ := member.([]Query) // the assertion fails for minimum_should_match, which is a number
		for _, condition := range conditions {
			count += countClauses(condition)
		}
	}
	return count
}

func hasTerm(field string, values []string) Query {
	return Query{"terms": Query{field: append([]string{}, values...)}} // copy values, so that a nil slice encodes as [] and not null
}

func combine(oneIsEnough bool, conditions ...Query) Query {
	switch {
	case len(conditions) == 0:
		return Query{"match_all": Query{}}
	case len(conditions) == 1:
		return conditions[0]
	case oneIsEnough:
		return Query{"bool": Query{"should": conditions, "minimum_should_match": 1}}
	}
	return Query{"bool": Query{"filter": conditions}}
}

func anyOf(conditions ...Query) Query { return combine(true, conditions...) }
func allOf(conditions ...Query) Query { return combine(false, conditions...) }

func not(conditions ...Query) Query {
	if len(conditions) == 0 {
		return allOf()
	}
	return Query{"bool": Query{"must_not": conditions}}
}
