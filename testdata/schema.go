// Package testdata gives the binary the Commerce tables, for `tidelta sample`.
package testdata

import _ "embed"

// Schema is schema.sql.
//
//go:embed schema.sql
var Schema string

// SchemaMore is schema-more.sql: the optional tables and columns.
//
//go:embed schema-more.sql
var SchemaMore string
