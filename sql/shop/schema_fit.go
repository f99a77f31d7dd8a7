package shop

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// literalOrMark matches SQL comments and semicolons, and also quoted text, so that a quoted "--" or ";" is left alone.
	literalOrMark = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|;`)
	lockList      = regexp.MustCompile(`(?s)^LOCK TABLE (.*?)( IN .*)`)
	queryStart    = regexp.MustCompile(`^(?:(WITH RECURSIVE|WITH)\b|SELECT\b|INSERT\b|UPDATE\b|DELETE\b|MERGE\b|TABLE\b|\()`)
	// tableUse matches table names, and by mistake some column names. A false match only makes Fit add an unused WITH query.
	tableUse = regexp.MustCompile(`(?:\b(?:FROM|JOIN|USING|TABLE)|,)\s+\(*(\w+)\b([.(]?)`)
)

// Fit rewrites SQL so that each table appears to have exactly the columns and types that tidelta declares for it.
// Fit shadows each table with a WITH query of the same name. The planner inlines that query, so indexes are still used.
// Database views could do the same job, but they would stop the shop from altering its tables.
func (s *Schema) Fit(text string) string {
	if strings.Contains(text, "$$") { // the text defines a function, whose body must not be rewritten
		return text
	}
	if fitted, ok := s.fitted.Load(text); ok {
		return fitted.(string)
	}
	var statements []string
	for _, statement := range splitStatements(s.renameTables(text)) {
		if fitted := s.fitStatement(strings.TrimSpace(statement)); fitted != "" {
			statements = append(statements, fitted)
		}
	}
	fitted := strings.Join(statements, ";\n")
	s.fitted.Store(text, fitted)
	return fitted
}

// renameTables rewrites the table names that a WITH query cannot shadow. A DELETE cannot target a WITH query, so each
// delta table's name is replaced by its real name in the database. If a table in ownTables is unreadable, its prefix
// "tidelta." is removed, because only an unqualified name can be shadowed.
func (s *Schema) renameTables(text string) string {
	for _, f := range s.tables {
		switch {
		case f.purpose == delta && strings.HasSuffix(f.Relation, `"`):
			text = regexp.MustCompile(`\b`+f.Name+`\b`).ReplaceAllLiteralString(text, f.Relation)
		case f.purpose == own && !f.Readable:
			text = regexp.MustCompile(`\btidelta\.`+f.Name+`\b`).ReplaceAllLiteralString(text, f.Name)
		}
	}
	return text
}

func splitStatements(text string) []string {
	const end = "\x00" // a safe separator, since SQL text cannot contain a NUL
	return strings.Split(literalOrMark.ReplaceAllStringFunc(text, func(found string) string {
		switch found[0] {
		case ';':
			return end
		case '-':
			return ""
		}
		return found
	}), end)
}

func (s *Schema) fitStatement(text string) string {
	if lock := lockList.FindStringSubmatch(text); lock != nil {
		return s.fitLock(strings.Split(lock[1], ", "), lock[2])
	}
	start := queryStart.FindStringSubmatch(text)
	if start == nil {
		return text
	}
	var hidden, queries []string
	for _, use := range tableUse.FindAllStringSubmatch(text, -1) {
		if f := s.Find(use[1]); use[2] == "" && f.isHidden() && !slices.Contains(hidden, f.Name) {
			hidden = append(hidden, f.Name)
			queries = append(queries, f.Name+" AS NOT MATERIALIZED ("+f.Select(f.Relation)+")")
		}
	}
	switch with := start[1]; {
	case len(queries) == 0:
		return text
	case with != "":
		return with + " " + strings.Join(queries, ",\n") + "," + text[len(with):]
	}
	return "WITH " + strings.Join(queries, ",\n") + "\n" + text
}

// isHidden reports whether Fit shadows the table with a WITH query. A table that is required but missing is not shadowed,
// so that PostgreSQL's error names the table.
func (f Found) isHidden() bool {
	return f.purpose == source && (f.Optional || f.Kind != Absent) || f.purpose == own && !f.Readable
}

// fitLock returns a LOCK TABLE statement with the tables' real names. It omits any table in the Schema that tidelta cannot lock.
func (s *Schema) fitLock(names []string, mode string) string {
	var lockable []string
	for _, name := range names {
		if f := s.byName[name]; f == nil {
			lockable = append(lockable, name)
		} else if f.grantedWhole && f.Kind != Other {
			lockable = append(lockable, f.Relation)
		}
	}
	if len(lockable) == 0 {
		return ""
	}
	return "LOCK TABLE " + strings.Join(lockable, ", ") + mode
}
