package search

import (
	"embed"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
)

// In mappings/, each index type has a file of its fields, and common.json has those of all types.
// There a field is a dotted path and the name of a leaf, which leaves.json defines.
//
//go:embed mappings
var mappingFiles embed.FS

// definition returns the settings and the mappings of a new index. The caller may change them.
func definition(kind event.Kind) (settings, mappings map[string]any) {
	mappings = map[string]any{"dynamic": false}
	leaves := mappingFile[any]("leaves")
	for _, file := range []string{"common", string(kind)} {
		for path, leaf := range mappingFile[string](file) {
			graft(mappings, path, leaves[leaf])
		}
	}
	settings = map[string]any{
		"analysis":                         mappingFile[any]("analysis"),
		"index.mapping.total_fields.limit": engineFieldLimit,
		// Each live round leaves a tiny segment, and a higher floor rewrites megabytes to be rid of it.
		"index.merge.policy.floor_segment": "2mb",
	}
	return settings, mappings
}

func mappingFile[T any](name string) (content map[string]T) {
	text, err := mappingFiles.ReadFile("mappings/" + name + ".json")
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

func member(object map[string]any, name string) map[string]any {
	if object[name] == nil {
		object[name] = map[string]any{}
	}
	return object[name].(map[string]any)
}
