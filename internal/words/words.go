// Package words formats lists for messages.
package words

import (
	"fmt"
	"strings"
)

// FirstFew joins at most limit names and counts the other names, as in "a, b and 3 more".
func FirstFew(names []string, limit int) string { return FirstFewOf(names, limit, len(names)) }

// FirstFewOf is like FirstFew, but `names` is only the start of a list whose length is `total`.
func FirstFewOf(names []string, limit, total int) string {
	names = names[:min(len(names), limit)]
	if more := total - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
