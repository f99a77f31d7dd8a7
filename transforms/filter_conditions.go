package transforms

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// ConditionRow is a row of CFCOND, joined with its group from CFCONDGRP.
type ConditionRow struct {
	ID, Group, Category, Relation, Type int64
	Attribute                           *int64
	Property, Operator                  string
}

// These are the values of CFCOND.TYPE that tidelta supports.
const onAttribute, onProperty = 0, 1

// OperandRow is a row of CFCONDVAL.
type OperandRow struct {
	Condition       int64
	Value, Language *int64
	Scalar
}

// ComparedValueRow is an attribute value in one language. A catalog filter compares the value's text or number.
type ComparedValueRow struct {
	ID, Attribute, Language int64
	Scalar
}

// operator is a condition's comparison. An entry satisfies a negated operator if none of its values matches.
type operator struct {
	negated, contains bool
	numbers           numberRange // nil if the operator compares texts
	equality          bool
}

// numberRange returns the inclusive range of numbers that satisfy a comparison. For "at most 5" that is -Inf to 5.
type numberRange func(operand float64) (least, greatest float64)

func equalTo(operand float64) (float64, float64) { return operand, operand }
func atMost(operand float64) (float64, float64)  { return math.Inf(-1), operand }
func atLeast(operand float64) (float64, float64) { return operand, math.Inf(1) }
func lessThan(operand float64) (float64, float64) {
	return atMost(math.Nextafter(operand, math.Inf(-1)))
}
func greaterThan(operand float64) (float64, float64) {
	return atLeast(math.Nextafter(operand, math.Inf(1)))
}

var operators = map[string]operator{
	"STRING_EQUALS":           {equality: true},
	"equals":                  {equality: true},
	"in":                      {equality: true},
	"STRING_NOT_EQUALS":       {equality: true, negated: true},
	"not equals":              {equality: true, negated: true},
	"not in":                  {equality: true, negated: true},
	"contains":                {contains: true},
	"not contains":            {contains: true, negated: true},
	"NUMBER_EQUALS":           {equality: true, numbers: equalTo},
	"NUMBER_NOT_EQUALS":       {equality: true, numbers: equalTo, negated: true},
	"NUMBER_LESS_THAN":        {numbers: lessThan},
	"NUMBER_NOT_LESS_THAN":    {numbers: atLeast},
	"NUMBER_GREATER_THAN":     {numbers: greaterThan},
	"NUMBER_NOT_GREATER_THAN": {numbers: atMost},
}

// namesValue reports whether the condition is an equality test on an attribute value's id. Such a test needs no value's text.
func (op operator) namesValue(operand OperandRow) bool { return operand.Value != nil && op.equality }

var properties = map[string]KeyKind{"PartNumber": keyPartNumber, "ManufacturerPartNumber": keyManufacturer, "ManufacturerName": keyBrand}

// ComparedAttributes lists the attributes that some condition compares by text or number. The caller must read their values.
func (rows *FilterRows) ComparedAttributes() (ids []int64) {
	operands := groupBy(rows.Operands, func(r OperandRow) int64 { return r.Condition })
	for _, c := range rows.Conditions {
		byValue := slices.ContainsFunc(operands[c.ID], func(o OperandRow) bool { return !operators[c.Operator].namesValue(o) })
		if c.Type == onAttribute && c.Attribute != nil && byValue {
			ids = append(ids, *c.Attribute)
		}
	}
	return sortedSet(ids)
}

// groupsOf returns the condition groups of a CFCATGROUP row.
func (fs *filters) groupsOf(category int64) (groups []ConditionGroup, err error) {
	rows := fs.conditions[category]
	for i, row := range rows {
		condition, err := fs.condition(row)
		if err != nil {
			return nil, fmt.Errorf("has a condition %w (CFCOND %d)", err, row.ID)
		}
		if i == 0 || rows[i-1].Group != row.Group {
			groups = append(groups, ConditionGroup{Any: row.Relation == matchAny})
		} else if row.Relation != matchAll && row.Relation != matchAny {
			return nil, fmt.Errorf("does not say whether one condition must hold or all (CFCONDGRP %d)", row.Group)
		}
		group := &groups[len(groups)-1]
		group.Conditions = append(group.Conditions, condition)
	}
	return groups, nil
}

var errNoOperand = errors.New("with no value to compare")

func (fs *filters) condition(row ConditionRow) (Condition, error) {
	op, known := operators[row.Operator]
	c := Condition{Kind: keyValue, Negated: op.negated}
	switch {
	case !known:
		return c, fmt.Errorf("with the operator %q", row.Operator)
	case len(fs.operands[row.ID]) == 0:
		return c, errNoOperand
	case row.Type == onProperty:
		c.Kind, c.Contains = properties[row.Property], op.contains
		if c.Kind == "" {
			return c, fmt.Errorf("on the property %q", row.Property)
		}
		if op.numbers != nil {
			return c, fmt.Errorf("that compares %s as a number", row.Property)
		}
	case row.Type != onAttribute || row.Attribute == nil:
		return c, errors.New("on something that is neither a dictionary attribute nor a property")
	default:
		return fs.onAttribute(c, row, op)
	}
	for _, operand := range fs.operands[row.ID] {
		if operand.text() == "" {
			return c, errNoOperand
		}
		c.Values = append(c.Values, operand.text())
	}
	c.Values = sortedSet(c.Values)
	return c, nil
}

// onAttribute fills in c.Values and c.Matches. It tests values in every language, so that the shopper's language does not matter.
func (fs *filters) onAttribute(c Condition, row ConditionRow, op operator) (Condition, error) {
	values := fs.values[*row.Attribute]
	var matches []KeyMatch
	for _, operand := range fs.operands[row.ID] {
		if op.namesValue(operand) {
			id := formatID(*operand.Value)
			c.Values, matches = append(c.Values, id), append(matches, KeyMatch{Key: keyValue.of(id)})
			continue
		}
		match, err := op.match(*row.Attribute, operand, values)
		if err != nil {
			return c, err
		}
		c.Attribute = *row.Attribute
		matches = append(matches, match)
	}
	if c.Attribute != 0 {
		c.Matches = matches
		for _, v := range values {
			if keys := v.keys(); slices.ContainsFunc(matches, func(m KeyMatch) bool { return m.finds(keys) }) {
				c.Values = append(c.Values, formatID(v.ID))
			}
		}
	}
	c.Values = sortedSet(c.Values)
	return c, nil
}

// The match method turns one operand of a condition into a pattern. The pattern is tested against a product document's
// entitlement.keys field, which spells out the entry's attribute values.
// If the operand is an attribute value's id, the pattern uses that value's text.
func (op operator) match(attribute int64, operand OperandRow, values []ComparedValueRow) (KeyMatch, error) {
	wanted := operand.text()
	if operand.Value != nil {
		wanted = ""
		at := slices.IndexFunc(values, func(v ComparedValueRow) bool {
			return v.ID == *operand.Value && (op.numbers != nil || operand.Language == nil || *operand.Language == v.Language)
		})
		if at >= 0 {
			wanted = values[at].text()
		}
	}
	number, isNumber := parseNumber(wanted)
	switch {
	case wanted == "":
		return KeyMatch{}, errNoOperand
	case op.contains:
		return KeyMatch{Key: textKey(attribute, operand.Language, ""), Containing: wanted}, nil
	case op.numbers == nil:
		return KeyMatch{Key: textKey(attribute, operand.Language, wanted)}, nil
	case !isNumber:
		return KeyMatch{}, fmt.Errorf("that compares numbers with %q", wanted)
	}
	least, greatest := op.numbers(number)
	if least == greatest {
		return KeyMatch{Key: numberKey(attribute, least)}, nil
	}
	return KeyMatch{Key: numberKey(attribute, least), UpTo: numberKey(attribute, greatest)}, nil
}

func parseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && finite(&number) != nil
}
