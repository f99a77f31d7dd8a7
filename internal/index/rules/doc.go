// Package rules has only tests. They build documents from a real database, and compare them with values worked out from
// docs/reference/documents.md and with the independent model in internal/testing/model.
package rules
