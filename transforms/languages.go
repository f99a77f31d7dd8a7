package transforms

// LanguagesTried lists the languages in which a description is looked for, the view's own first.
func (v View) LanguagesTried() []int64 { return v.tried }
