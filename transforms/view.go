package transforms

import "slices"

// View is a store in one of its languages.
type View struct {
	Store    *Store
	Language Language

	id    ID
	tried []int64
	rule  *Rule // if set, prices come from this rule instead of the store's price lists
}

// Under returns the view as seen by buyers whose prices come from rule.
func (v View) Under(rule *Rule) View {
	v.rule = rule
	return v
}

// Views returns a view for each of the store's languages. With fallback, a missing description is looked for in the language's
// alternatives, and then in the default language.
func (s *Store) Views(fallback bool) []View {
	views := make([]View, len(s.Languages))
	for i, language := range s.Languages {
		views[i] = View{s, language, ID{formatID(s.ID), formatID(language.ID)}, []int64{language.ID}, nil}
		if !fallback {
			continue
		}
		for _, other := range slices.Concat(s.Alternatives[language.ID], []int64{s.DefaultLanguage}) {
			if !slices.Contains(views[i].tried, other) {
				views[i].tried = append(views[i].tried, other)
			}
		}
	}
	return views
}

// Tried lists the languages in which a description is looked for, in order.
func (v View) Tried() []int64 { return v.tried }

func (v View) identifier(specification string) Identifier {
	return Identifier{specification, v.Store.Identifier, v.Language.Locale}
}

// Translation is the key of a row that describes something in one language.
type Translation[K comparable] struct {
	Of       K
	Language int64
}

// Key lets translate index any row that embeds a Translation.
func (t Translation[K]) Key() Translation[K] { return t }

// translations indexes the rows of one description table.
type translations[K comparable, T any] map[Translation[K]]*T

func translate[K comparable, T interface{ Key() Translation[K] }](rows []T) translations[K, T] {
	return indexBy(rows, T.Key)
}

// find returns the description in the first of the view's languages that has one, or else a zero row.
func (t translations[K, T]) find(v View, of K) (row T, found bool) {
	for _, language := range v.tried {
		if row := t[Translation[K]{of, language}]; row != nil {
			return *row, true
		}
	}
	return row, false
}

// in is find without the flag: a missing row is a zero row.
func (t translations[K, T]) in(v View, of K) T {
	row, _ := t.find(v, of)
	return row
}
