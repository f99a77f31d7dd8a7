// Package testdata embeds the SQL that creates the Commerce tables, for `tidelta sample`.
package testdata

import _ "embed"

// Schema is the content of schema.sql, which creates the Commerce tables.
//
//go:embed schema.sql
var Schema string

// SchemaMore is schema-more.sql: the optional tables and columns.
//
//go:embed schema-more.sql
var SchemaMore string
