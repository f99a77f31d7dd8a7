package search

import (
	"fmt"
	"strings"
)

// Override is a shop's own settings and mappings for an index type, which are merged into tidelta's.
type Override struct {
	File     string `json:"-"`
	Settings object `json:"settings"`
	Mappings object `json:"mappings"`
}

// Check returns an error if the override has a setting or mapping that tidelta must control itself.
func (o Override) Check() error {
	settings := object{}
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

func (o Override) apply(settings, mappings object) (object, object) {
	flat := object{}
	flatten(flat, "", settings)
	flatten(flat, "", o.Settings)
	merge(mappings, o.Mappings)
	return flat, mappings
}

func (o Override) blame(err error) error {
	if o.File != "" && IsBadRequest(err) {
		return fmt.Errorf("%s in TIDELTA_EXTENSIONS is refused: %w", o.File, err)
	}
	return err
}

// flatten spells each setting as "index.a.b". The engine also accepts nested objects and names without "index.", and an override
// must replace our setting however it is spelled.
func flatten(into object, prefix string, settings object) {
	for name, value := range settings {
		if group, ok := value.(object); ok {
			flatten(into, prefix+name+".", group)
		} else {
			into["index."+strings.TrimPrefix(prefix+name, "index.")] = value
		}
	}
}

// merge adds an override's mappings to ours. If the override changes a field's type, it replaces the field's whole mapping.
func merge(into, from object) {
	for name, value := range from {
		ours, inOurs := into[name].(object)
		theirs, inTheirs := value.(object)
		if newType, typed := theirs["type"].(string); inOurs && inTheirs && (!typed || ours["type"] == nil || ours["type"] == newType) {
			merge(ours, theirs)
		} else {
			into[name] = value
		}
	}
}
