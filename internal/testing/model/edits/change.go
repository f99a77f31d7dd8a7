package edits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// change has the SQL statements of one random edit. Later steps may add a delta row, and wrap the statements in a transaction.
type change struct {
	description string
	statements  []string
	ends        []end // the entries or categories that the first statement affects; a delta row may report one
	removes     bool  // whether the change deletes an entry or a category
}

// An end is an entry or category that a changed row refers to. A delta row can report it. A row of a join table, such as
// CATGPENREL, has two ends.
type end struct {
	kind string // catentry or catgroup
	id   string // an SQL expression for the id, in which the changed row is named "edited"
}

type table struct {
	name   string
	weight int // how often the table is edited, relative to the other tables
	// size is roughly how many rows the table should have. A delete picks a random row number below size, and does nothing if
	// there is no such row. In a table that has shrunk, deletes often miss, so inserts make it grow back.
	size int
	// fixed is an SQL condition that matches the rows without which the shop cannot work. Edits never delete these
	// rows or change their keys.
	fixed  string
	keys   []column // the primary and foreign keys, and any column that disables a store
	values []column // the other columns; a column that is listed twice changes twice as often
	ends   []end    // the entries or categories that a row refers to; an edit of the moveBy column reports only the first
	moveBy string   // the key column that changes when an edit moves an entry or a category
}

// column names a column, or several that change together, and lists the candidate values as SQL.
type column struct {
	name string
	pool []string
}

func weighted(tables []table) []table {
	var repeated []table
	for _, t := range tables {
		repeated = append(repeated, slices.Repeat([]table{t}, t.weight)...)
	}
	return repeated
}

func (t table) anyChange(d dice) change {
	switch roll := d.below(10); {
	case roll < 3:
		return t.insert(d, nil)
	case roll < 5:
		return t.delete(d)
	case roll < 7 || len(t.values) == 0:
		return t.update(d, pick(d, t.keys), t.spare(), 1)
	default:
		return t.update(d, pick(d, t.values), "true", pick(d, []int{1, 1, 1, 4}))
	}
}

func (t table) reportableChange(d dice) change {
	switch roll := d.below(10); {
	case roll < 3:
		return t.insert(d, nil)
	case roll < 5 || len(t.values) == 0:
		return t.delete(d)
	case roll < 8 && t.moveBy != "":
		key := t.keys[slices.IndexFunc(t.keys, func(c column) bool { return c.name == t.moveBy })]
		move := t.update(d, key, t.spare(), 1)
		move.ends = t.ends[:1]
		return move
	default:
		return t.update(d, pick(d, t.values), "true", 1)
	}
}

// insert returns a change that inserts a row, with a random value in each column that is not given.
func (t table) insert(d dice, given map[string]string) change {
	var names, values []string
	for _, c := range slices.Concat(t.keys, t.values) {
		if !slices.Contains(names, c.name) {
			names = append(names, c.name)
			values = append(values, cmp.Or(given[c.name], pick(d, c.pool)))
		}
	}
	return change{
		description: fmt.Sprintf("insert %s (%s)", t.name, strings.Join(values[:len(t.keys)], ", ")),
		statements: []string{fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT DO NOTHING",
			t.name, strings.Join(names, ", "), strings.Join(values, ", "))},
		ends: t.ends,
	}
}

func (t table) update(d dice, c column, among string, limit int) change {
	value, position := pick(d, c.pool), d.below(2*t.size)
	offset := fmt.Sprintf("%d %% greatest(1, (SELECT count(*) FROM %s WHERE %s))", position, t.name, among)
	return change{
		description: fmt.Sprintf("update %s row %d: %s = %s", t.name, position, c.name, value),
		statements:  []string{fmt.Sprintf("UPDATE %s SET (%s) = ROW(%s) WHERE %s", t.name, c.name, value, t.rowsAt(among, offset, limit))},
		ends:        t.ends,
		removes:     c.name == "markfordelete" && value == "1",
	}
}

func (t table) delete(d dice) change {
	position := d.below(t.size)
	return change{
		description: fmt.Sprintf("delete %s row %d", t.name, position),
		statements:  []string{fmt.Sprintf("DELETE FROM %s WHERE %s", t.name, t.rowsAt(t.spare(), fmt.Sprint(position), 1))},
		ends:        t.ends,
		removes:     t.name == "catentry" || t.name == "catgroup",
	}
}

func (t table) spare() string { return "NOT (" + cmp.Or(t.fixed, "false") + ")" }

// rowsAt returns an SQL condition that selects rows by position instead of by key. An edit thus finds a row even if earlier
// edits have changed the keys.
func (t table) rowsAt(among, offset string, limit int) string {
	return fmt.Sprintf("ctid IN (SELECT ctid FROM %s r WHERE %s ORDER BY r OFFSET %s LIMIT %d)", t.name, among, offset, limit)
}

// reported extends the change so that it also inserts a delta row. Like a shop's feed, it skips the insert if the same
// delta row already exists.
func (c change) reported(d dice) change {
	by, action := pick(d, c.ends), "U"
	if c.removes {
		action = "D"
	}
	c.description += fmt.Sprintf(", reported as %s for %s", action, by.id)
	c.statements[0] = fmt.Sprintf(`WITH edited AS (%[1]s RETURNING *)
INSERT INTO ti_delta_%[2]s (mastercatalog_id, %[2]s_id, action) SELECT 10001, id, '%[4]s' FROM (SELECT %[3]s AS id FROM edited) thing
WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM ti_delta_%[2]s WHERE %[2]s_id = id AND action = '%[4]s')`, c.statements[0], by.kind, by.id, action)
	return c
}
