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

// Queries has the SQL from the files in a package's queries/ folder. A file is divided into pieces by comment lines.
// In a file run.sql, any one of these lines would start a piece named "run/end":
//
//	-- name: end     one whole statement
//	-- script: end   several statements, or DDL
//	-- part: end     a fragment, which other pieces include with {{template "run/end"}}
//
// Fragments are used instead of SQL views, because a view would stop the shop from altering its tables.
// A code generator such as sqlc is not used, because the queries are adapted to the shop's tables at run time.
type Queries struct {
	templates *template.Template
	forms     map[string]Form // keyed by piece name; omits inherited pieces
	rendered  sync.Map
}

// Form says whether a piece of SQL is a statement, a script or a fragment. Its value is the keyword in the piece's first line.
type Form string

const (
	Statement Form = "name"
	Script    Form = "script"
	Part      Form = "part"
)

// Load reads the embedded query files. Their queries may include SQL fragments from `base`. Load panics on a malformed query.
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

// Names lists the SQL pieces that have the given Form. It omits those inherited from the `base` argument of Load.
func (q *Queries) Names(form Form) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.forms)), func(name string) bool { return q.forms[name] != form })
}

// Get returns the named query. Use Render instead if the query is a template that needs data.
func (q *Queries) Get(name string) Query {
	found, ok := q.rendered.Load(name)
	if !ok {
		found = q.Render(name, nil)
		q.rendered.Store(name, found)
	}
	return found.(Query)
}

// Render executes the named SQL template with data. Templates let one query serve several tables or sets of columns.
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

// SessionQueries has the SQL that sets up connections, starts database snapshots, and migrates tidelta's schema.
var SessionQueries = Load(queryFiles, nil, nil)

var query = SessionQueries.Get
