package search

import (
	"embed"
	"math"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
)

// Definition describes the indexes of one type.
type Definition struct {
	Kind event.Kind
	// Fields maps each field's dotted path to the name of a mapping in leaves.json. Fields common to all types are in common.json.
	Fields  map[string]string
	Sharded bool
}

//go:embed mappings
var mappingFiles embed.FS

func (d Definition) create() (settings, mappings object) {
	mappings = object{"dynamic": false}
	leaves := ReadMapping[any](mappingFiles, "leaves")
	for _, fields := range []map[string]string{ReadMapping[string](mappingFiles, "common"), d.Fields} {
		for path, leaf := range fields {
			graft(mappings, path, leaves[leaf])
		}
	}
	// In analysis.json, the regex of the "marks" filter starts with a character range that looks redundant. That range is there
	// for speed: it rules out ASCII characters at once.
	analysis := ReadMapping[any](mappingFiles, "analysis")
	// The translog and flush settings keep their defaults, since tuning them does not speed up indexing.
	settings = object{
		"analysis":                         analysis,
		"index.mapping.total_fields.limit": engineFieldLimit,
		// Lucene merges all segments below this size as if they were equally large. Each small write leaves a tiny segment,
		// so a higher value would make Lucene rewrite megabytes for each such write.
		"index.merge.policy.floor_segment": "2mb",
	}
	if d.Fields["listing"] != "" {
		addLanguages(analysis)
		settings["index.max_ngram_diff"] = 12                          // allows the n-gram lengths in listing.json
		settings["index.mapping.nested_objects.limit"] = math.MaxInt32 // a product may have any number of items
		settings["index.max_terms_count"] = 1_000_000                  // a catalog filter may name this many entries
	}
	return settings, mappings
}

// ReadMapping decodes mappings/<name>.json.
func ReadMapping[T any](files embed.FS, name string) (content map[string]T) {
	text, err := files.ReadFile("mappings/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	if err != nil {
		panic("search: mappings/" + name + ".json: " + err.Error()) // the file is embedded, so this is a bug
	}
	return content
}

func graft(parent object, path string, leaf any) {
	properties := member(parent, "properties")
	if name, rest, deeper := strings.Cut(path, "."); deeper {
		graft(member(properties, name), rest, leaf)
	} else {
		properties[name] = leaf
	}
}

func objectAt(parent object, path string) object {
	for name := range strings.SplitSeq(path, ".") {
		parent = member(member(parent, "properties"), name)
	}
	return parent
}

func member(parent object, name string) object {
	if parent[name] == nil {
		parent[name] = object{}
	}
	return parent[name].(object)
}
