// Package testdata gives the binary the Commerce tables, for `tidelta sample`.
package testdata

import _ "embed"

// Schema is schema.sql.
//
//go:embed schema.sql
var Schema string
