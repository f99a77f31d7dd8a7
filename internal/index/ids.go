package index

import (
	"regexp"
	"strconv"
	"strings"

	"tidelta/internal/event"
	"tidelta/transforms"
)

// A scope says how many documents one id has in a store, and how their _ids are formed.
type scope int

const (
	storeItself scope = iota // <store>-<language>
	perStore                 // <store>-<id>
	perLanguage              // <store>-<language>-<id>
	perCatalog               // <store>-<language>-<catalog>-<id>
)

// The prefixes method lists the strings that a store's _ids can start with, ordered by language and then by catalog.
func (s scope) prefixes(store *transforms.Store) []string {
	storePrefix := strconv.FormatInt(store.ID, 10) + "-"
	if s == perStore && len(store.Languages) > 0 {
		return []string{storePrefix}
	}
	var prefixes []string
	for _, language := range store.Languages {
		prefix := storePrefix + strconv.FormatInt(language.ID, 10)
		switch s {
		case storeItself:
			prefixes = append(prefixes, prefix)
		case perLanguage:
			prefixes = append(prefixes, prefix+"-")
		case perCatalog:
			for _, catalog := range store.Catalogs {
				prefixes = append(prefixes, prefix+"-"+strconv.FormatInt(catalog.ID, 10)+"-")
			}
		}
	}
	return prefixes
}

func (s scope) documentID(prefix string, source int64) string {
	if s == storeItself {
		return prefix
	}
	return prefix + strconv.FormatInt(source, 10)
}

// Views returns the number of documents that one id can have in a store.
func Views(kind event.Kind, store transforms.Store) int { return len(Of(kind).scope.prefixes(&store)) }

// SourceOf returns the database id behind an _id. ok is false if no batch would ever write or delete that _id for the store.
func SourceOf(kind event.Kind, store transforms.Store, documentID string) (id int64, ok bool) {
	scope := Of(kind).scope
	for _, prefix := range scope.prefixes(&store) {
		rest, ok := strings.CutPrefix(documentID, prefix)
		if !ok {
			continue
		}
		id := store.ID
		if scope != storeItself {
			id, _ = strconv.ParseInt(rest, 10, 64) // if rest is not a plain number, the comparison below fails
		}
		if scope.documentID(prefix, id) == documentID {
			return id, true
		}
	}
	return 0, false
}

var firstNumber, lastNumber = regexp.MustCompile(`^(-?\d+)-`), regexp.MustCompile(`-(-?\d+)$`)

// ApparentSource is like SourceOf, but also accepts an _id whose language or catalog the store does not have.
func ApparentSource(kind event.Kind, documentID string) (id int64, ok bool) {
	pattern := lastNumber
	if Of(kind).scope == storeItself {
		pattern = firstNumber
	}
	found := pattern.FindStringSubmatch(documentID)
	if found == nil {
		return 0, false
	}
	id, err := strconv.ParseInt(found[1], 10, 64)
	return id, err == nil
}
