package sql

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
	"text/template"
)

//go:embed queries
var queryFiles embed.FS

// templates holds each file under queries/ by its path, less the folder and the ending. One file
// takes in another with {{template "shared/name"}}. Views would do the same, but a view of ours
// would stop the shop from altering its tables.
var templates = sync.OnceValue(func() *template.Template {
	paths, _ := fs.Glob(queryFiles, "queries/*/*.sql") // fails only for a bad pattern
	set := template.New("").Funcs(template.FuncMap{
		"sources":      func() []Source { return Sources },
		"sourceTables": func() string { return strings.Join(SourceTables(), ", ") },
	})
	for _, path := range paths {
		text, _ := queryFiles.ReadFile(path) // embedded, and just listed
		name := strings.TrimSuffix(strings.TrimPrefix(path, "queries/"), ".sql")
		template.Must(set.New(name).Parse(string(text)))
	}
	return set
})

var rendered sync.Map

// query returns the text of a named query.
func query(name string) string {
	text, ok := rendered.Load(name)
	if !ok {
		text = render(name, nil)
		rendered.Store(name, text)
	}
	return text.(string)
}

// renderedFor writes a query out for one table, and returns the name under which query finds it.
func renderedFor(name, table string, data any) string {
	full := name + " " + table
	if _, ok := rendered.Load(full); !ok {
		rendered.Store(full, render(name, data))
	}
	return full
}

// render returns the text of a query that is written once for several tables. A wrong name is a
// bug in this package.
func render(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}
