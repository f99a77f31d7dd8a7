package search

import (
	"fmt"
	"strings"
)

// Override is a shop's own settings and mappings for an index type, which are merged into ours.
type Override struct {
	File     string         `json:"-"`
	Settings map[string]any `json:"settings"`
	Mappings map[string]any `json:"mappings"`
}

// Check refuses what tidelta must decide itself.
func (o Override) Check() error {
	settings := map[string]any{}
	flatten(settings, "", o.Settings)
	for name, instead := range map[string]string{
		"index.number_of_shards":     "set TIDELTA_SHARDS",
		"index.number_of_replicas":   "set TIDELTA_REPLICAS",
		"index.auto_expand_replicas": "set TIDELTA_REPLICAS",
		"index.refresh_interval":     "tidelta refreshes after each change",
		"index.gc_deletes":           "the order of writes depends on it",
	} {
		if _, set := settings[name]; set {
			return fmt.Errorf("leave out %s: %s", name, instead)
		}
	}
	for _, name := range []string{"_source", "_meta", "_routing"} {
		if _, set := o.Mappings[name]; set {
			return fmt.Errorf("leave %s out of the mappings: tidelta depends on it as it is", name)
		}
	}
	return nil
}

// apply returns a definition with the override in it.
func (o Override) apply(settings, mappings map[string]any) (map[string]any, map[string]any) {
	flat := map[string]any{}
	flatten(flat, "", settings)
	flatten(flat, "", o.Settings)
	merge(mappings, o.Mappings)
	return flat, mappings
}

// blame names the file in an error that it may have caused.
func (o Override) blame(err error) error {
	if o.File != "" && IsBadRequest(err) {
		return fmt.Errorf("%s in TIDELTA_EXTENSIONS is refused: %w", o.File, err)
	}
	return err
}

// flatten gives each setting one spelling, of the several that the engine accepts.
func flatten(into map[string]any, prefix string, settings map[string]any) {
	for name, value := range settings {
		if group, ok := value.(map[string]any); ok {
			flatten(into, prefix+name+".", group)
		} else {
			into["index."+strings.TrimPrefix(prefix+name, "index.")] = value
		}
	}
}

// merge goes object by object. A field that is given another type keeps none of our parameters.
func merge(into, from map[string]any) {
	for name, value := range from {
		ours, inOurs := into[name].(map[string]any)
		theirs, inTheirs := value.(map[string]any)
		if newType, typed := theirs["type"].(string); inOurs && inTheirs && (!typed || ours["type"] == nil || ours["type"] == newType) {
			merge(ours, theirs)
		} else {
			into[name] = value
		}
	}
}
