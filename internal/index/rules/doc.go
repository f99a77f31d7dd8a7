// Package rules holds only tests. They check the built documents against docs/reference/documents.md from
// outside: by expected values worked out from its rules, and against the independent model.
package rules
