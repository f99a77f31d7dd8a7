package edits

import (
	"fmt"
	"strings"
)

// script gathers the statements of a change that writes many rows.
type script struct {
	dice
	change
	lastID int
}

func (s *script) add(format string, args ...any) {
	s.statements = append(s.statements, fmt.Sprintf(format, args...))
}

func (s *script) nextID() int {
	s.lastID++
	return s.lastID
}

// newScript starts the SQL that rewrites one filter, price rule or contract. The ids of its new rows start from a number that
// is derived from `id`, so that they do not collide with those of another filter, rule or contract.
func newScript(d dice, what, id string) *script {
	return &script{d, change{description: "rewrite " + what + " " + id}, 1000 * (1 + int(id[len(id)-1]))}
}

func newFilter(d dice) change {
	filter := pick(d, filters)
	s := newScript(d, "the filter", filter)
	s.add("DELETE FROM catfilter WHERE catfilter_id = %s", filter)
	s.add("INSERT INTO catfilter VALUES (%s, 1, 10001, 'Drawn')", filter)
	for range d.below(5) {
		row := s.nextID()
		s.add("INSERT INTO cfcatgroup VALUES (%d, %s, %s, %d, %d)", row, filter, pick(d, pool("0 1 1 2 3 4 4 5 6 7 8 8")), d.below(2), d.below(2))
		for range pick(d, []int{0, 0, 1, 1, 2}) {
			group := s.nextID()
			s.add("INSERT INTO cfcondgrp VALUES (%d, %d, %d)", group, row, d.below(2))
			for range 1 + d.below(2) {
				s.condition(group)
			}
		}
	}
	for range d.below(3) {
		set := s.nextID()
		s.add("INSERT INTO cfproductset VALUES (%d, %s, %[1]d, %[3]d)", set, filter, d.below(4))
		s.add("DELETE FROM prsetcerel WHERE productset_id = %d", set)
		s.add("INSERT INTO prsetcerel SELECT %d, catentry_id FROM catentry WHERE catentry_id IN (%s, %s, %s)", set, pick(d, entries), pick(d, entries), pick(d, items))
	}
	return s.change
}

func (s *script) condition(group int) {
	id, condition := s.nextID(), pick(s.dice, conditions[:len(conditions)-3])
	s.add("INSERT INTO cfcond VALUES (%d, %d, %s)", id, group, condition)
	for range 1 + s.below(3) {
		operand := pick(s.dice, operands[:len(operands)-2])
		if strings.Contains(condition, "NUMBER") {
			operand = pick(s.dice, operands[9:12])
		}
		s.add("INSERT INTO cfcondval VALUES (%d, %d, %s)", s.nextID(), id, operand)
	}
}

// These are the ids of the sample's price rule templates, in PRELETEMPLATE.
const (
	pathElement = iota + 1
	listElement
	calculationElement
	nestedElement
	branchElement
	conditionElement
	coordinatorElement
)

func newRule(d dice) change {
	rule := pick(d, rules)
	s := newScript(d, "the price rule", rule)
	s.add("DELETE FROM pricerule WHERE pricerule_id = %s", rule)
	s.add("INSERT INTO pricerule VALUES (%s, 1, 'Drawn', 0)", rule)
	s.path(rule, "NULL", 2)
	return s.change
}

// The element method adds an element to a price rule, and returns the element's identifier as an SQL literal.
// `attributes` alternates between names and values.
func (s *script) element(rule, parent string, template int, attributes ...string) string {
	id := s.nextID()
	s.add("INSERT INTO prelement VALUES (%d, %s, %d, 'e%[1]d', %[4]s, %[1]d)", id, rule, template, parent)
	for i := 0; i < len(attributes); i += 2 {
		s.add("INSERT INTO prelementattr VALUES (%d, '%s', '%s')", id, attributes[i], attributes[i+1])
	}
	return fmt.Sprintf("'e%d'", id)
}

func (s *script) path(rule, parent string, depth int) {
	d, path := s.dice, s.element(rule, parent, pathElement)
	if parent != "NULL" && d.below(2) == 0 {
		s.element(rule, path, conditionElement, "priceListId", pick(d, priceLists), "inPriceLists", pick(d, pool("yes no")))
	}
	switch roll := d.below(8); {
	case roll < 4 && depth > 0:
		fork := s.element(rule, path, pick(d, []int{branchElement, coordinatorElement}), "coordinatorType", pick(d, pool("lowestPrice highestPrice firstValidPath")))
		for range 2 + d.below(2) {
			s.path(rule, fork, depth-1)
		}
	case roll == 4 && rule != "1":
		s.element(rule, path, nestedElement, "priceRuleId", "1")
	default:
		s.element(rule, path, listElement, "priceListId", pick(d, priceLists))
	}
	if kind := pick(d, pool("markUp markDown none")); kind != "none" {
		s.element(rule, path, calculationElement, "calculationType", kind, kind+"Percentage", pick(d, pool("10 12.5 33.333 50 0.1")))
	}
}

// newTerms activates a contract in store 1, and rewrites its terms to have a filter, a price rule, both or neither.
func newTerms(d dice) change {
	contract := pick(d, Contracts)
	s := newScript(d, "the terms of contract", contract)
	s.lastID += 100 * len(contract)
	s.add("INSERT INTO contract (contract_id) VALUES (%s) ON CONFLICT (contract_id) DO UPDATE SET state = 3, markfordelete = 0", contract)
	s.add("DELETE FROM trading WHERE trading_id = %s", contract)
	s.add("INSERT INTO trading (trading_id, reftrading_id) VALUES (%s, %s)", contract, pick(d, families))
	s.add("INSERT INTO storecntr VALUES (1, %s) ON CONFLICT DO NOTHING", contract)
	s.add("DELETE FROM termcond WHERE trading_id = %s", contract)
	for _, term := range []string{pick(d, terms[:3]), pick(d, terms[3:6])} {
		if d.below(4) > 0 {
			s.add("INSERT INTO termcond VALUES (%d, %s, %s)", s.nextID(), contract, term)
		}
	}
	return s.change
}
