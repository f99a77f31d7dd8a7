package transforms

// SynonymRows has the database rows from which synonym documents are built.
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

// These are the values of SRCHTERM.TYPE.
const shoppersTerm, associatedTerm = 1, 2

// SynonymType says how a synonym rule changes a search.
type SynonymType string

const (
	EqualTerms    SynonymType = "synonyms" // a search for any one of Terms also searches for the others
	SearchAlso    SynonymType = "also"     // a search for Terms also finds Associated
	SearchInstead SynonymType = "instead"  // a search for Terms finds only Associated
	LandingPage   SynonymType = "landing"  // a search for Terms redirects to Associated
)

var synonymTypes = map[int64]SynonymType{1: EqualTerms, 2: SearchAlso, 3: SearchInstead, 4: LandingPage}

// SynonymDocument is the document for one synonym rule (Commerce's "search term association") in one store.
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

// Synonyms returns a function that builds one synonym document.
// That function returns nil if the synonym rule belongs to another store or language, or has an unknown type.
func Synonyms(rows SynonymRows) func(View, int64) *SynonymDocument {
	associations := indexBy(rows.Associations, func(r TermAssociationRow) int64 { return r.ID })
	terms := groupBy(rows.Terms, func(r TermRow) int64 { return r.Association })
	return func(v View, id int64) *SynonymDocument {
		row := associations[id]
		if row == nil || row.Language != v.Language.ID || !v.Store.uses(row.Store) || synonymTypes[row.Type] == "" {
			return nil
		}
		d := &SynonymDocument{Identifier: v.identifier("synonym"), Workspace: baseWorkspace, Type: synonymTypes[row.Type]}
		d.ID.ID, d.ID.Synonym = v.id, formatID(id)
		for _, term := range terms[id] {
			switch {
			case term.Term == "":
			case term.Type == shoppersTerm || d.Type == EqualTerms:
				d.Terms = append(d.Terms, term.Term)
			case term.Type == associatedTerm:
				d.Associated = append(d.Associated, term.Term)
			}
		}
		d.Terms, d.Associated = sortedSet(d.Terms), sortedSet(d.Associated)
		return d
	}
}
