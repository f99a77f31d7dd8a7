package model

import "strings"

type object = map[string]any

// The prune function removes nil and empty members from a JSON value, and returns nil if nothing is left.
// It keeps empty strings in a []string, because the list of names in a category path must line up with the list of ids.
func prune(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for key, member := range value {
			if pruned := prune(member); pruned != nil {
				kept[key] = pruned
			}
		}
		return unless(len(kept) == 0, kept)
	case []any:
		var kept []any
		for _, member := range value {
			if pruned := prune(member); pruned != nil {
				kept = append(kept, pruned)
			}
		}
		return unless(len(kept) == 0, kept)
	case []string:
		var list []any
		for _, member := range value {
			list = append(list, member)
		}
		return unless(len(list) == 0, list)
	default:
		return unless(value == "", value)
	}
}

func unless(empty bool, value any) any {
	if empty {
		return nil
	}
	return value
}

func oneOrMany(values []string) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}

// The exact function returns the subfields of a text field that can be matched only as a whole.
func exact(text string) object { return object{"raw": text, "normalized": text} }

// The searchable function returns the subfields of a text field that can be matched both as a whole and word by word.
func searchable(text string) object { return object{"raw": text, "normalized": text, "text": text} }

func descriptionOf(r row) object {
	return object{"raw": r["shortdescription"], "text": r["shortdescription"], "long": r["longdescription"]}
}

func facetKey(identifier string) string {
	return strings.ToLower(strings.ReplaceAll(identifier, " ", ""))
}
