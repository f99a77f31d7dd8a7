package search

import (
	"embed"
	"math"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
)

// Definition is what sets the indexes of one type apart.
type Definition struct {
	Kind event.Kind
	// Fields gives each dotted path the name of a leaf, which mappings/leaves.json defines.
	// mappings/common.json adds those of all types.
	Fields  map[string]string
	Sharded bool
}

//go:embed mappings
var mappingFiles embed.FS

// create returns the settings and the mappings of a new index. The caller may change them.
func (d Definition) create() (settings, mappings map[string]any) {
	mappings = map[string]any{"dynamic": false}
	leaves := ReadMapping[any](mappingFiles, "leaves")
	for _, fields := range []map[string]string{ReadMapping[string](mappingFiles, "common"), d.Fields} {
		for path, leaf := range fields {
			graft(mappings, path, leaves[leaf])
		}
	}
	// Java tests a character against each member of a class in turn, so "marks" first rules out ASCII with one range.
	analysis := ReadMapping[any](mappingFiles, "analysis")
	settings = map[string]any{
		"analysis":                         analysis,
		"index.mapping.total_fields.limit": engineFieldLimit,
		// Each small write leaves a tiny segment. With a higher floor, merging it away would rewrite megabytes.
		"index.merge.policy.floor_segment": "2mb",
	}
	if d.Fields["listing"] != "" { // the other indexes are spared the analysers of each language
		addLanguages(analysis)
		settings["index.max_ngram_diff"] = 12
		settings["index.mapping.nested_objects.limit"] = math.MaxInt32 // a product may have any number of items
		settings["index.max_terms_count"] = 1_000_000                  // the entries that a catalog filter may name
	}
	return settings, mappings
}

// ReadMapping decodes the embedded file mappings/<name>.json.
func ReadMapping[T any](files embed.FS, name string) (content map[string]T) {
	text, err := files.ReadFile("mappings/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		panic("search: mappings/" + name + ".json: " + err.Error()) // embedded, so this is a bug
	}
	return content
}

// graft puts a leaf into a mapping, with the objects on the way to it.
func graft(object map[string]any, path string, leaf any) {
	properties := member(object, "properties")
	if name, rest, deeper := strings.Cut(path, "."); deeper {
		graft(member(properties, name), rest, leaf)
	} else {
		properties[name] = leaf
	}
}

// objectAt finds an object of a mapping, and adds it if it is not there.
func objectAt(object map[string]any, path string) map[string]any {
	for name := range strings.SplitSeq(path, ".") {
		object = member(member(object, "properties"), name)
	}
	return object
}

func member(object map[string]any, name string) map[string]any {
	if object[name] == nil {
		object[name] = map[string]any{}
	}
	return object[name].(map[string]any)
}
