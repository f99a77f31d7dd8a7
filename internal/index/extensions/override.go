package extensions

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"tidelta/internal/search"
	"tidelta/sql/shop"
)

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
