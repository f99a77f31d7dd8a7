package transforms

import "slices"

// SynonymRows is what synonym documents are built from.
type SynonymRows struct {
	Associations []TermAssociationRow
	Terms        []TermRow
}

// TermAssociationRow is a row of SRCHTERMASSOC.
type TermAssociationRow struct{ ID, Store, Language, Type int64 }

// TermRow is a row of SRCHTERM.
type TermRow struct {
	Association, Type int64
	Term              string
}

// The types of a SRCHTERM row.
const shoppersTerm, associatedTerm = 1, 2

// SynonymType says what a search does with an association.
type SynonymType string

const (
	EqualTerms    SynonymType = "synonyms" // each of Terms finds the others
	SearchAlso    SynonymType = "also"     // Terms find Associated too
	SearchInstead SynonymType = "instead"  // Terms find only Associated
	LandingPage   SynonymType = "landing"  // Terms lead to the address in Associated
)

var synonymTypes = map[int64]SynonymType{1: EqualTerms, 2: SearchAlso, 3: SearchInstead, 4: LandingPage}

// SynonymDocument is a search term association in one store.
type SynonymDocument struct {
	ID struct {
		ID
		Synonym string `json:"synonym"`
	} `json:"id"`
	Identifier Identifier  `json:"identifier"`
	Workspace  string      `json:"workspace_name"`
	Type       SynonymType `json:"type"`
	Terms      []string    `json:"terms,omitempty"`
	Associated []string    `json:"associated,omitempty"`
}

// Synonyms builds synonym documents.
type Synonyms struct {
	associations map[int64]*TermAssociationRow
	terms        map[int64][]TermRow
}

// NewSynonyms indexes the rows.
func NewSynonyms(rows SynonymRows) *Synonyms {
	return &Synonyms{
		associations: indexBy(rows.Associations, func(r TermAssociationRow) int64 { return r.ID }),
		terms:        groupBy(rows.Terms, func(r TermRow) int64 { return r.Association }),
	}
}

// Document returns nil for an association of another store or language, or of an unknown type.
func (s *Synonyms) Document(v View, id int64) *SynonymDocument {
	row := s.associations[id]
	if row == nil || row.Language != v.Language.ID || !v.Store.uses(row.Store) || synonymTypes[row.Type] == "" {
		return nil
	}
	d := &SynonymDocument{Identifier: v.identifier("synonym"), Workspace: baseWorkspace, Type: synonymTypes[row.Type]}
	d.ID.ID, d.ID.Synonym = v.id, formatID(id)
	for _, term := range s.terms[id] {
		switch {
		case term.Term == "":
		case term.Type == shoppersTerm || d.Type == EqualTerms:
			d.Terms = append(d.Terms, term.Term)
		case term.Type == associatedTerm:
			d.Associated = append(d.Associated, term.Term)
		}
	}
	slices.Sort(d.Terms)
	slices.Sort(d.Associated)
	d.Terms, d.Associated = slices.Compact(d.Terms), slices.Compact(d.Associated)
	return d
}
