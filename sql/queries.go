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

// queries holds each file under queries/ by its path, less the folder and the ending. One file
// takes in another with {{template "shared/name"}}. Views would do the same, but a view of ours
// would stop the shop from altering its tables.
var queries = sync.OnceValue(func() map[string]string {
	paths, _ := fs.Glob(queryFiles, "queries/*/*.sql") // fails only for a bad pattern
	set := template.New("").Funcs(template.FuncMap{
		"sourceTables": func() string { return strings.Join(SourceTables(), ", ") },
	})
	for _, path := range paths {
		text, _ := queryFiles.ReadFile(path) // embedded, and just listed
		name := strings.TrimSuffix(strings.TrimPrefix(path, "queries/"), ".sql")
		template.Must(set.New(name).Parse(string(text)))
	}
	texts := map[string]string{}
	for _, file := range set.Templates() {
		var text strings.Builder
		if err := file.Execute(&text, nil); err != nil {
			panic(err)
		}
		texts[file.Name()] = text.String()
	}
	return texts
})

// query returns the text of a named query. A wrong name is a bug in this package.
func query(name string) string {
	text, ok := queries()[name]
	if !ok {
		panic("sql: no query named " + name)
	}
	return text
}
