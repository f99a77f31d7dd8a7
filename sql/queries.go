package sql

import (
	"embed"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"
)

// Query is a statement, with the name that errors and traces use.
type Query struct{ Name, Text string }

// Queries is the SQL in a package's folder queries/. In run.sql, each of these lines starts a piece called "run/end":
//
//	-- name: end     one whole statement
//	-- script: end   several statements, or DDL
//	-- part: end     a fragment, which others take in with {{template "run/end"}}
//
// Views could replace parts, but would stop the shop from altering its tables. A generator such as sqlc could not fit
// the queries to a shop's tables at run time.
type Queries struct {
	templates *template.Template
	forms     map[string]Form // lists the package's own pieces, without those of base
	rendered  sync.Map
}

// Form is the word that starts a piece of SQL.
type Form string

const (
	Statement Form = "name"
	Script    Form = "script"
	Part      Form = "part"
)

// Load reads embedded queries, which may use the pieces of base. It panics on a malformed query.
func Load(files fs.FS, base *Queries, funcs template.FuncMap) *Queries {
	q := &Queries{templates: template.New(""), forms: map[string]Form{}}
	if base != nil {
		q.templates = template.Must(base.templates.Clone())
	}
	q.templates.Funcs(funcs)
	paths, _ := fs.Glob(files, "queries/*.sql") // fails only for a bad pattern
	for _, file := range paths {
		content, _ := fs.ReadFile(files, file) // an embedded file is always readable
		for _, p := range splitPieces(string(content)) {
			name := strings.TrimSuffix(path.Base(file), ".sql") + "/" + p.name
			if q.templates.Lookup(name) != nil {
				panic("two queries are called " + name)
			}
			q.forms[name] = p.form
			template.Must(q.templates.New(name).Parse(strings.TrimSpace(p.text) + "\n"))
		}
	}
	return q
}

type piece struct {
	form       Form
	name, text string
}

func splitPieces(file string) (pieces []piece) {
	for line := range strings.Lines(file) {
		form, name, _ := strings.Cut(line, ": ")
		if form, isComment := strings.CutPrefix(form, "-- "); isComment && slices.Contains([]Form{Statement, Script, Part}, Form(form)) {
			pieces = append(pieces, piece{form: Form(form), name: strings.TrimSpace(name)})
		} else if last := len(pieces) - 1; last >= 0 {
			pieces[last].text += line
		}
	}
	return pieces
}

// Names lists the package's own pieces of a form.
func (q *Queries) Names(form Form) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.forms)), func(name string) bool { return q.forms[name] != form })
}

// Get returns a query that needs nothing filled in.
func (q *Queries) Get(name string) Query {
	found, ok := q.rendered.Load(name)
	if !ok {
		found = q.Render(name, nil)
		q.rendered.Store(name, found)
	}
	return found.(Query)
}

// Render fills in a query that is written once for several tables or shapes.
func (q *Queries) Render(name string, data any) Query {
	var text strings.Builder
	if q.forms[name] == Part {
		panic(name + " is only a part of a query")
	}
	if err := q.templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return Query{name, text.String()}
}

//go:embed queries
var queryFiles embed.FS

// SessionQueries set up connections, snapshots and the schema.
var SessionQueries = Load(queryFiles, nil, nil)

var query = SessionQueries.Get
