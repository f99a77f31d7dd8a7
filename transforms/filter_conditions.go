package transforms

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ConditionRow is a row of CFCOND, with its group.
type ConditionRow struct {
	ID, Group, Category, Relation, Type int64
	Attribute                           *int64
	Property, Operator                  string
}

// The values of CFCOND.TYPE that can be evaluated.
const onAttribute, onProperty = 0, 1

// Scalar is the columns in which Commerce keeps a text or a number.
type Scalar struct {
	String  string
	Integer *int64
	Float   *float64
	Other   string
}

func (s Scalar) text() string {
	return value{ValueDescriptionRow: ValueDescriptionRow{String: s.String, Integer: s.Integer, Float: s.Float, Other: s.Other}}.text()
}

// OperandRow is a row of CFCONDVAL.
type OperandRow struct {
	Condition       int64
	Value, Language *int64
	Scalar
}

// ComparedValueRow is an attribute's value in one language.
type ComparedValueRow struct {
	ID, Attribute, Language int64
	Scalar
}

// operator compares an entry's value with an operand. A negated one holds if the comparison fails for all of them.
type operator struct {
	negated, contains bool
	numbers           func(value, operand float64) bool // nil: it compares texts
	equality          bool
}

func equalNumbers(value, operand float64) bool { return value == operand }

var operators = map[string]operator{
	"STRING_EQUALS":           {equality: true},
	"equals":                  {equality: true},
	"in":                      {equality: true},
	"STRING_NOT_EQUALS":       {equality: true, negated: true},
	"not equals":              {equality: true, negated: true},
	"not in":                  {equality: true, negated: true},
	"contains":                {contains: true},
	"not contains":            {contains: true, negated: true},
	"NUMBER_EQUALS":           {equality: true, numbers: equalNumbers},
	"NUMBER_NOT_EQUALS":       {equality: true, numbers: equalNumbers, negated: true},
	"NUMBER_LESS_THAN":        {numbers: func(value, operand float64) bool { return value < operand }},
	"NUMBER_NOT_LESS_THAN":    {numbers: func(value, operand float64) bool { return value >= operand }},
	"NUMBER_GREATER_THAN":     {numbers: func(value, operand float64) bool { return value > operand }},
	"NUMBER_NOT_GREATER_THAN": {numbers: func(value, operand float64) bool { return value <= operand }},
}

var properties = map[string]KeyKind{"PartNumber": keyPartNumber, "ManufacturerPartNumber": keyManufacturer, "ManufacturerName": keyBrand}

// ComparedAttributes lists those whose values must be read, because a condition does more than name some by id.
func (rows *FilterRows) ComparedAttributes() (ids []int64) {
	operands := groupBy(rows.Operands, func(r OperandRow) int64 { return r.Condition })
	for _, c := range rows.Conditions {
		byValue := slices.ContainsFunc(operands[c.ID], func(o OperandRow) bool { return o.Value == nil })
		if c.Type == onAttribute && c.Attribute != nil && (byValue || !operators[c.Operator].equality) {
			ids = append(ids, *c.Attribute)
		}
	}
	return sortedSet(ids)
}

type conditions struct {
	byCategory map[int64][]ConditionRow
	operands   map[int64][]OperandRow
	values     map[int64][]ComparedValueRow // by attribute
}

func newConditions(rows FilterRows) conditions {
	return conditions{
		groupBy(rows.Conditions, func(r ConditionRow) int64 { return r.Category }),
		groupBy(rows.Operands, func(r OperandRow) int64 { return r.Condition }),
		groupBy(rows.Values, func(r ComparedValueRow) int64 { return r.Attribute }),
	}
}

// of returns the conditions of a row of CFCATGROUP.
func (cs conditions) of(category int64) (groups []ConditionGroup, err error) {
	rows := cs.byCategory[category]
	for i, row := range rows {
		condition, err := cs.build(row)
		if err != nil {
			return nil, fmt.Errorf("has a condition %w (CFCOND %d)", err, row.ID)
		}
		if i == 0 || rows[i-1].Group != row.Group {
			groups = append(groups, ConditionGroup{Any: row.Relation == oneMustHold})
		} else if row.Relation != allMustHold && row.Relation != oneMustHold {
			return nil, fmt.Errorf("does not say whether one condition must hold or all (CFCONDGRP %d)", row.Group)
		}
		group := &groups[len(groups)-1]
		group.Conditions = append(group.Conditions, condition)
	}
	return groups, nil
}

var errNoOperand = errors.New("with no value to compare")

func (cs conditions) build(row ConditionRow) (Condition, error) {
	op, known := operators[row.Operator]
	c := Condition{Kind: keyValue, Negated: op.negated}
	switch {
	case !known:
		return c, fmt.Errorf("with the operator %q", row.Operator)
	case len(cs.operands[row.ID]) == 0:
		return c, errNoOperand
	case row.Type == onProperty:
		if c.Kind, c.Contains = properties[row.Property], op.contains; c.Kind == "" {
			return c, fmt.Errorf("on the property %q", row.Property)
		}
		if op.numbers != nil {
			return c, fmt.Errorf("that compares %s as a number", row.Property)
		}
	case row.Type != onAttribute || row.Attribute == nil:
		return c, errors.New("on something that is neither a dictionary attribute nor a property")
	}
	for _, operand := range cs.operands[row.ID] {
		values := []string{operand.text()}
		if row.Type == onAttribute {
			var err error
			if values, err = matchingValues(cs.values[*row.Attribute], op, operand); err != nil {
				return c, err
			}
		} else if operand.text() == "" {
			return c, errNoOperand
		}
		c.Values = append(c.Values, values...)
	}
	c.Values = sortedSet(c.Values)
	return c, nil
}

// matchingValues lists the ids of an attribute's values that meet an operand. Entries are then judged by
// those ids, so that a range is the same in every language.
func matchingValues(values []ComparedValueRow, op operator, operand OperandRow) (ids []string, err error) {
	if operand.Value != nil && op.equality {
		return []string{formatID(*operand.Value)}, nil
	}
	inLanguage := func(v ComparedValueRow) bool {
		return op.numbers != nil || operand.Language == nil || *operand.Language == v.Language
	}
	wanted := operand.text()
	if operand.Value != nil {
		wanted = ""
		if at := slices.IndexFunc(values, func(v ComparedValueRow) bool { return v.ID == *operand.Value && inLanguage(v) }); at >= 0 {
			wanted = values[at].text()
		}
	}
	limit, isNumber := parseNumber(wanted)
	if wanted == "" {
		return nil, errNoOperand
	} else if op.numbers != nil && !isNumber {
		return nil, fmt.Errorf("that compares numbers with %q", wanted)
	}
	for _, v := range values {
		text := v.text()
		meets := text == wanted || op.contains && strings.Contains(text, wanted)
		if op.numbers != nil {
			number, isNumber := parseNumber(text)
			meets = isNumber && op.numbers(number, limit)
		}
		if meets && inLanguage(v) {
			ids = append(ids, formatID(v.ID))
		}
	}
	return ids, nil
}

func parseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && finite(&number) != nil
}
