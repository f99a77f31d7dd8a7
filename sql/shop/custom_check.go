package shop

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"tidelta/sql"
)

// FileError is a mistake in a file that the shop supplies, such as a custom query.
type FileError struct {
	File string
	Line int // 0 if the mistake cannot be traced to one line
	Err  error
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *FileError) Unwrap() error { return e.Err }

// CustomType is a group of SQL types. The SQL template custom/value converts all types in a group to JSON in the same way.
type CustomType string

const (
	CustomText      CustomType = "" // text, and any SQL type that is not listed below
	CustomInteger   CustomType = "integer"
	CustomDecimal   CustomType = "decimal"
	CustomFloat     CustomType = "float"
	CustomBoolean   CustomType = "boolean"
	CustomDate      CustomType = "date"
	CustomTimestamp CustomType = "timestamp"
	CustomJSON      CustomType = "json"
)

var customTypes = map[uint32]CustomType{
	pgtype.Int2OID: CustomInteger, pgtype.Int4OID: CustomInteger, pgtype.Int8OID: CustomInteger,
	pgtype.NumericOID: CustomDecimal, pgtype.Float4OID: CustomFloat, pgtype.Float8OID: CustomFloat,
	pgtype.BoolOID: CustomBoolean, pgtype.DateOID: CustomDate,
	pgtype.TimestampOID: CustomTimestamp, pgtype.TimestamptzOID: CustomTimestamp,
	pgtype.JSONOID: CustomJSON, pgtype.JSONBOID: CustomJSON,
}

// CustomColumn is a result column of a shop's custom query. It becomes a document field.
type CustomColumn struct {
	Name  string
	Type  CustomType // for an array, the type of its elements
	Array bool
	Alias string // the name that the SQL template custom/read gives to the column
}

// customShape is the data that fills in the SQL template custom/read.
type customShape struct {
	Text, Aliases   string
	Language, Store string // the aliases of language_id and store_id; empty if the column is absent
	Columns         []CustomColumn
}

var fieldName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func describeCustom(ctx context.Context, s *sql.Snapshot, q CustomQuery) (customShape, error) {
	text := Queries.Render("custom/describe", q.Text).Text
	var statement *pgconn.StatementDescription
	err := guarded(ctx, s, q, func(ctx context.Context) (err error) {
		statement, err = s.Conn().PgConn().Prepare(ctx, "", text, nil)
		return err
	})
	var refusal *pgconn.PgError
	switch {
	case errors.As(err, &refusal) && (refusal.Position > 0 || sql.IsQueryError(err)):
		return customShape{}, &FileError{q.File, q.lineAt(text, int(refusal.Position)), refusal}
	case err != nil:
		return customShape{}, sql.Describe(q.File, err)
	case len(statement.ParamOIDs) > 1:
		return customShape{}, q.mistake("$2", "the only parameter is $1, the batch's ids")
	}
	return q.shape(statement.Fields, s.Conn().TypeMap())
}

// lineAt converts the position in a PostgreSQL error to a line number in the query's file.
// The position counts the characters of `statement`, from 1.
func (q CustomQuery) lineAt(statement string, position int) int {
	if position == 0 {
		return 0
	}
	characters := []rune(statement)
	before := string(characters[:min(position-1, len(characters))])
	wrapping, _, _ := strings.Cut(statement, q.Text)
	return min(strings.Count(before, "\n")-strings.Count(wrapping, "\n"), strings.Count(q.Text, "\n")) + 1
}

// The mistake method returns a FileError that points to the first line whose SQL contains `word`.
func (q CustomQuery) mistake(word, format string, args ...any) error {
	line := slices.IndexFunc(strings.Split(q.Text, "\n"), func(line string) bool {
		code, _, _ := strings.Cut(line, "--")
		return strings.Contains(strings.ToLower(code), strings.ToLower(word))
	})
	return &FileError{q.File, line + 1, fmt.Errorf(format, args...)}
}

func (q CustomQuery) shape(fields []pgconn.FieldDescription, types *pgtype.Map) (customShape, error) {
	shape := customShape{Text: q.Text}
	var aliases, names []string
	for i, field := range fields {
		column := CustomColumn{Name: field.Name, Type: customTypes[field.DataTypeOID], Alias: fmt.Sprintf("c%d", i)}
		if known, ok := types.TypeForOID(field.DataTypeOID); ok {
			if array, ok := known.Codec.(*pgtype.ArrayCodec); ok {
				column.Type, column.Array = customTypes[array.ElementType.OID], true
			}
		}
		aliases = append(aliases, column.Alias)
		lower := strings.ToLower(field.Name) // a query written for Db2 may say AS "LANGUAGE_ID"
		isID := !column.Array && (column.Type == CustomInteger || column.Type == CustomDecimal)
		switch {
		case !isID && (i == 0 || lower == "language_id" || lower == "store_id"):
			return shape, q.mistake(field.Name, "column %d, %q, must be an id: the first column, language_id and store_id are whole numbers", i+1, field.Name)
		case i == 0:
			continue
		case slices.Contains(names, field.Name), lower == "language_id" && shape.Language != "", lower == "store_id" && shape.Store != "":
			return shape, q.mistake(field.Name, "two columns are named %q: rename one with AS", field.Name)
		case !fieldName.MatchString(field.Name):
			return shape, q.mistake(field.Name, "column %d, %q, needs a name of letters, digits and _: give it one with AS", i+1, field.Name)
		case lower == "language_id":
			shape.Language = column.Alias
		case lower == "store_id":
			shape.Store = column.Alias
		default:
			shape.Columns = append(shape.Columns, column)
		}
		names = append(names, field.Name)
	}
	if len(shape.Columns) == 0 {
		return shape, q.mistake("select", "the query gives no field: select the id first, and then at least one value")
	}
	shape.Aliases = strings.Join(aliases, ", ")
	return shape, nil
}

// CheckCustom tests a custom query by running it with an empty list of ids. If the query names tables for capture
// to watch, they must exist. A mistake is returned as a FileError.
func CheckCustom(ctx context.Context, s *sql.Snapshot, q CustomQuery) error {
	_, err := ReadCustom(ctx, s, q, []int64{})
	var refusal *pgconn.PgError
	if errors.As(err, new(*sql.Error)) && errors.As(err, &refusal) && (sql.IsQueryError(err) || failsOnRows(err)) {
		return &FileError{File: q.File, Err: refusal}
	} else if err != nil {
		return err
	}
	for _, watch := range q.Watches {
		type watchable struct{ Table, Column bool }
		found, err := sql.Rows[watchable](ctx, s, query("custom/watchable"), QuoteTable("", watch.Table), watch.Column)
		switch {
		case err != nil:
			return err
		case !found[0].Table:
			return &FileError{q.File, watch.Line, fmt.Errorf("there is no table %s for capture to watch", watch.Table)}
		case !found[0].Column:
			return &FileError{q.File, watch.Line, fmt.Errorf("%s has no integer column %s: name the one with the id, as in \"-- capture: %[1]s (column)\"", watch.Table, watch.Column)}
		}
	}
	return nil
}
