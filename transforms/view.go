package transforms

// View is a store in one of its languages. Documents are built for each View.
type View struct {
	Store    *Store
	Language Language

	id    ID
	tried []int64
	rule  *Rule // if set, prices come from this rule instead of the store's price lists
}

// Under returns a copy of the view in which prices come from the given price rule.
func (v View) Under(rule *Rule) View {
	v.rule = rule
	return v
}

// Views returns a view for each of the store's languages. If fallback is set, a view looks for a missing description in its
// language's alternatives, then in the store's default language.
func (s *Store) Views(fallback bool) []View {
	return mapSlice(s.Languages, func(language Language) View {
		tried := []int64{language.ID}
		if fallback {
			tried = AppendNew(AppendNew(tried, s.Alternatives[language.ID]...), s.DefaultLanguage)
		}
		return View{s, language, ID{formatID(s.ID), formatID(language.ID)}, tried, nil}
	})
}

// Tried lists the languages to try, in order, when looking for a description.
func (v View) Tried() []int64 { return v.tried }

func (v View) identifier(specification string) Identifier {
	return Identifier{specification, v.Store.Identifier, v.Language.Locale}
}

// Translation is the key of a description row: the id of the thing described, and the language.
type Translation[K comparable] struct {
	Of       K
	Language int64
}

// Key returns t. Any row type that embeds a Translation inherits this method, which the translate function needs.
func (t Translation[K]) Key() Translation[K] { return t }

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

func (t translations[K, T]) in(v View, of K) T {
	row, _ := t.find(v, of)
	return row
}
