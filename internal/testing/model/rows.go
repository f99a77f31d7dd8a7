package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"
)

// A row maps column names to values, as the database prints them. A NULL column has no key, so a nil row is all NULLs.
type row map[string]string

func (r row) has(column string) bool {
	_, set := r[column]
	return set
}

// flag returns a numeric column as a bool, or nil if the column is NULL.
func (r row) flag(column string) any {
	if r[column] == "" {
		return nil
	}
	return r[column] != "0"
}

func (r row) isSet(column string) bool { return r.flag(column) == true }

// decimal parses a column as a number. It returns false for NULL, NaN and infinity.
func (r row) decimal(column string) (decimal.Decimal, bool) {
	value, err := decimal.NewFromString(r[column])
	return value, err == nil
}

// number returns a column as a JSON number, or nil for NULL, NaN and infinity.
func (r row) number(column string) any {
	if value, ok := r.decimal(column); ok {
		return json.Number(value.String())
	}
	return nil
}

// These are the earliest and the latest time that a document's date field can have.
var firstInstant, lastInstant = time.Time{}, time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC)

// The time method parses a timestamp column, which must not be NULL. A time before the year 1 becomes one second before
// firstInstant, and a time after the year 9999 becomes one second after lastInstant.
func (r row) time(column string) time.Time {
	value, err := time.Parse(time.DateTime, r[column])
	switch {
	case r[column] == "-infinity" || strings.HasSuffix(r[column], " BC"):
		return firstInstant.Add(-time.Second)
	case err != nil:
		return lastInstant.Add(time.Second)
	}
	return value
}

// The start method formats a column as a document's start date. NULL, or a time before the year 1, gives nil (no start).
func (r row) start(column string) any {
	if !r.has(column) || r.time(column).Before(firstInstant) {
		return nil
	}
	return slices.MinFunc([]time.Time{r.time(column), lastInstant}, time.Time.Compare).Format(time.RFC3339Nano)
}

// The end method formats a column as a document's end date. NULL, or a time after the year 9999, gives nil (no end).
func (r row) end(column string) any {
	if !r.has(column) || r.time(column).After(lastInstant) {
		return nil
	}
	return slices.MaxFunc([]time.Time{r.time(column), firstInstant}, time.Time.Compare).Format(time.RFC3339Nano)
}

// rows is a list of rows. Its methods return new lists, and never change the receiver.
type rows []row

func (rs rows) first() row {
	if len(rs) == 0 {
		return nil
	}
	return rs[0]
}

func (rs rows) filter(keep func(row) bool) rows {
	var kept rows
	for _, r := range rs {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (rs rows) with(column string, values ...string) rows {
	return rs.filter(func(r row) bool { return r.has(column) && slices.Contains(values, r[column]) })
}

// The by method returns the rows sorted by the given numeric columns. Rows that tie keep their order.
func (rs rows) by(columns ...string) rows {
	return slices.SortedStableFunc(slices.Values(rs), func(a, b row) int {
		for _, column := range columns {
			if order := compareNumbers(a[column], b[column]); order != 0 {
				return order
			}
		}
		return 0
	})
}

func (rs rows) distinct(column string) rows {
	seen := map[string]bool{}
	return rs.filter(func(r row) bool {
		isNew := !seen[r[column]]
		seen[r[column]] = true
		return isNew
	})
}

func (rs rows) column(name string) []string {
	var values []string
	for _, r := range rs {
		values = append(values, r[name])
	}
	return values
}

func (rs rows) each(member func(row) object) []any {
	var list []any
	for _, r := range rs {
		list = append(list, member(r))
	}
	return list
}

// compareNumbers compares two numbers given as text, and is exact for 64-bit ids. NaN sorts after every number, and NULL
// after NaN.
func compareNumbers(a, b string) int {
	wholeA, errA := strconv.ParseInt(a, 10, 64)
	wholeB, errB := strconv.ParseInt(b, 10, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(wholeA, wholeB)
	}
	last := []string{"NaN", ""}
	floatA, _ := strconv.ParseFloat(a, 64)
	floatB, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(slices.Index(last, a), slices.Index(last, b)), cmp.Compare(floatA, floatB))
}
