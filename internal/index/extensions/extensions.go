// Package extensions reads a shop's own additions to its indexes from one folder:
//
//	product/<name>.sql, category/<name>.sql  custom fields
//	<index type>.json                        settings and mappings
//	mirror.sql                               the tables that custom fields read, for a mirror
//
// extensions.go walks the folder, text.go reads a file, and query.go parses a custom query.
package extensions

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
)

// Set is the content of an extensions folder. The zero Set adds nothing.
type Set struct {
	Queries      map[event.Kind][]Query // each list is sorted by file name
	Overrides    map[event.Kind]search.Override
	MirrorScript string
}

// Keys maps each index type to the name of the id column in its custom queries, such as "catentry_id".
// The name is "" if the type allows no custom queries.
type Keys map[event.Kind]string

func (k Keys) folders() string {
	var names []string
	for _, kind := range slices.Backward(slices.Sorted(maps.Keys(k))) {
		if k[kind] != "" {
			names = append(names, string(kind))
		}
	}
	return strings.Join(names, " or ")
}

// Load reads an extensions folder, without using the database. The folder "" gives an empty Set.
func Load(folder string, keys Keys, timeLimit time.Duration) (Set, error) {
	if folder == "" {
		return Set{}, nil
	}
	set := Set{Queries: map[event.Kind][]Query{}, Overrides: map[event.Kind]search.Override{}}
	files, err := list(folder)
	if err != nil {
		return set, fmt.Errorf("check TIDELTA_EXTENSIONS: %w", err)
	}
	for _, file := range files {
		if err := set.add(folder, file, keys, timeLimit); err != nil {
			if !errors.As(err, new(*shop.FileError)) {
				err = &shop.FileError{File: file, Err: err}
			}
			return set, err
		}
	}
	return set, set.checkWatches()
}

// list names the visible files in a folder and its direct subfolders. It follows symbolic links, which a ConfigMap mount uses.
func list(folder string) (files []string, err error) {
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		entries, err := os.ReadDir(filepath.Join(folder, queue[0]))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			name := queue[0] + entry.Name()
			info, err := os.Stat(filepath.Join(folder, name))
			switch {
			case err != nil:
				return nil, err
			case info.Mode().IsRegular():
				files = append(files, name)
			case info.IsDir() && queue[0] == "":
				queue = append(queue, name+"/")
			}
		}
	}
	return files, nil
}

// add loads one file. A .sql or .json file in the wrong folder is an error, because its author expects it to have an effect.
func (s *Set) add(folder, file string, keys Keys, timeLimit time.Duration) error {
	meant := file
	if strings.EqualFold(filepath.Ext(file), ".txt") { // Notepad may save a.sql as a.sql.txt, and Windows hides the .txt
		meant = file[:len(file)-len(".txt")]
	}
	ending := filepath.Ext(meant)
	place, name, nested := strings.Cut(strings.TrimSuffix(meant, ending), "/")
	kind := event.Kind(strings.ToLower(place))
	switch strings.ToLower(ending) {
	case ".sql":
		if strings.EqualFold(meant, mirrordb.ScriptFile) {
			var err error
			s.MirrorScript, err = readText(folder, file)
			return err
		}
		if !nested || keys[kind] == "" {
			return errors.New("a query belongs in the folder " + keys.folders())
		}
		if slices.ContainsFunc(s.Queries[kind], func(q Query) bool { return q.Name == name }) {
			return fmt.Errorf("another file already makes custom.%s", name)
		}
		text, err := readText(folder, file)
		if err != nil {
			return err
		}
		query, err := parseQuery(kind, keys[kind], shop.CustomQuery{Name: name, File: file, Text: text, TimeLimit: timeLimit})
		s.Queries[kind] = append(s.Queries[kind], query)
		return err
	case ".json":
		_, known := keys[kind]
		if _, taken := s.Overrides[kind]; nested || taken || !known {
			return fmt.Errorf("settings and mappings belong at the top of the folder, in one <type>.json for each of %v", slices.Sorted(maps.Keys(keys)))
		}
		text, err := readText(folder, file)
		if err != nil {
			return err
		}
		s.Overrides[kind], err = parseOverride(file, text)
		return err
	}
	return nil
}

// CustomQueries lists the queries of every kind.
func (s Set) CustomQueries() (queries []shop.CustomQuery) {
	for _, kind := range slices.Sorted(maps.Keys(s.Queries)) {
		for _, query := range s.Queries[kind] {
			queries = append(queries, query.CustomQuery)
		}
	}
	return queries
}

// Watches lists the tables on which the custom queries need capture triggers.
func (s Set) Watches() (watches []shop.Watch) {
	for _, query := range s.CustomQueries() {
		watches = append(watches, query.Watches...)
	}
	return watches
}

// checkWatches refuses two tables of the same name in different schemas, since their capture triggers would replace each other.
func (s Set) checkWatches() error {
	tables := shop.TableNames()
	for _, query := range s.CustomQueries() {
		for _, watch := range query.Watches {
			clashes := func(table string) bool {
				return table != watch.Table && shop.BareName(table) == shop.BareName(watch.Table)
			}
			if at := slices.IndexFunc(tables, clashes); at >= 0 {
				return &shop.FileError{File: query.File, Line: watch.Line, Err: fmt.Errorf("capture already watches %s, and cannot tell %s from it", tables[at], watch.Table)}
			}
			tables = append(tables, watch.Table)
		}
	}
	return nil
}

// Fingerprint is a hash of a kind's custom queries and overrides, or "" if the kind has none.
func (s Set) Fingerprint(kind event.Kind) string {
	override, overridden := s.Overrides[kind]
	if !overridden && len(s.Queries[kind]) == 0 {
		return ""
	}
	content := fmt.Appendf(nil, "%#v %#v", override.Settings, override.Mappings) // fmt sorts map keys, so the hash is stable
	for _, query := range s.Queries[kind] {
		content = fmt.Appendf(content, "%q %q", query.Name, query.Text)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(content))
}

func parseOverride(file, text string) (search.Override, error) {
	override := search.Override{File: file}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(any))); ok {
		return override, &shop.FileError{File: file, Line: lineAt(text, min(int(broken.Offset), len(text))), Err: broken}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(&override); err != nil {
		return override, fmt.Errorf(`the file must be {"settings": {...}, "mappings": {...}}: %w`, err)
	}
	return override, override.Check()
}
