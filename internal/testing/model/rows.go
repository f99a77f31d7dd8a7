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

// row holds each column as the database prints it. A NULL is absent, and a nil row is all NULL.
type row map[string]string

func (r row) has(column string) bool {
	_, set := r[column]
	return set
}

// flag is nil for a NULL, and otherwise true when not zero.
func (r row) flag(column string) any {
	if r[column] == "" {
		return nil
	}
	return r[column] != "0"
}

// isSet is flag where a NULL counts as false.
func (r row) isSet(column string) bool { return r.flag(column) == true }

// decimal fails for NULL, NaN and infinity.
func (r row) decimal(column string) (decimal.Decimal, bool) {
	value, err := decimal.NewFromString(r[column])
	return value, err == nil
}

// number is nil where JSON has no number.
func (r row) number(column string) any {
	if value, ok := r.decimal(column); ok {
		return json.Number(value.String())
	}
	return nil
}

// The first and the last instant that a document can hold.
var firstInstant, lastInstant = time.Time{}, time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC)

// time reads a column that is not NULL. What lies outside the years 1 to 9999 is put just outside them.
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

// start is a column as the start of a period in a document.
func (r row) start(column string) any {
	if !r.has(column) || r.time(column).Before(firstInstant) {
		return nil
	}
	return slices.MinFunc([]time.Time{r.time(column), lastInstant}, time.Time.Compare).Format(time.RFC3339Nano)
}

// end is a column as the end of a period in a document.
func (r row) end(column string) any {
	if !r.has(column) || r.time(column).After(lastInstant) {
		return nil
	}
	return slices.MaxFunc([]time.Time{r.time(column), firstInstant}, time.Time.Compare).Format(time.RFC3339Nano)
}

// rows is a list that its methods never change.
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

// with keeps the rows whose column has one of the values.
func (rs rows) with(column string, values ...string) rows {
	return rs.filter(func(r row) bool { return r.has(column) && slices.Contains(values, r[column]) })
}

// by sorts by numeric columns. Rows that tie keep their order.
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

// distinct keeps the first row with each value of a column.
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

// each makes a list with a member for each row.
func (rs rows) each(member func(row) object) []any {
	var list []any
	for _, r := range rs {
		list = append(list, member(r))
	}
	return list
}

// compareNumbers orders ids exactly. NaN follows every number, and NULL follows NaN.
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
