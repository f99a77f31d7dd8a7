package shop

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// literalOrMark finds comments and the ends of statements, and the quoted text in which they do not count.
	literalOrMark = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|;`)
	lockList      = regexp.MustCompile(`(?s)^LOCK TABLE (.*?)( IN .*)`)
	queryStart    = regexp.MustCompile(`^(?:(WITH RECURSIVE|WITH)\b|SELECT\b|INSERT\b|UPDATE\b|DELETE\b|MERGE\b|TABLE\b|\()`)
	// tableUse also finds some columns, which does no harm: an unused WITH query is never run.
	tableUse = regexp.MustCompile(`(?:\b(?:FROM|JOIN|USING|TABLE)|,)\s+\(*(\w+)\b([.(]?)`)
)

// Fit makes a statement or a script see the tables as they are declared. Each table that it reads is
// hidden by a WITH query of the same name, which the planner folds away, so plans and indexes stay
// as they were. Views would do the same, but would stop the shop from altering its tables.
func (s *Schema) Fit(text string) string {
	if strings.Contains(text, "$$") { // it defines a function, whose body is not run now
		return text
	}
	if fitted, ok := s.fitted.Load(text); ok {
		return fitted.(string)
	}
	var statements []string
	for _, statement := range splitStatements(s.renameTables(text)) {
		if statement = s.fitStatement(strings.TrimSpace(statement)); statement != "" {
			statements = append(statements, statement)
		}
	}
	fitted := strings.Join(statements, ";\n")
	s.fitted.Store(text, fitted)
	return fitted
}

// renameTables deals with the tables that a WITH query cannot hide by their own names: the delta
// tables, from which we delete, and our own, which are written with their schema.
func (s *Schema) renameTables(text string) string {
	for _, f := range s.tables {
		switch {
		case f.role == delta && strings.HasSuffix(f.Relation, `"`):
			text = regexp.MustCompile(`\b`+f.Name+`\b`).ReplaceAllLiteralString(text, f.Relation)
		case f.role == own && !f.Readable:
			text = regexp.MustCompile(`\btidelta\.`+f.Name+`\b`).ReplaceAllLiteralString(text, f.Name)
		}
	}
	return text
}

// splitStatements leaves the comments out.
func splitStatements(text string) []string {
	const end = "\x00" // which SQL cannot hold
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

// isHidden reports whether Fit puts a WITH query in the table's place. It does not for a needed table that
// is absent, so that the server's error names it.
func (f Found) isHidden() bool {
	return f.role == source && (f.Optional || f.Kind != Absent) || f.role == own && !f.Readable
}

// fitLock keeps the declared tables that can be locked, under their real names.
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
