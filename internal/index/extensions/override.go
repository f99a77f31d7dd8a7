package extensions

import (
	"encoding/json" // for the offsets in its errors
	"errors"
	"fmt"
	"strings"

	"tidelta/internal/search"
	"tidelta/sql"
)

func parseOverride(file, text string) (search.Override, error) {
	override := search.Override{File: file}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return override, &sql.FileError{File: file, Line: lineAt(text, max(int(broken.Offset)-1, 0)), Err: broken}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(&override); err != nil {
		return override, fmt.Errorf(`the file must be {"settings": {...}, "mappings": {...}}: %w`, err)
	}
	return override, override.Check()
}
