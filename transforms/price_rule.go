package transforms

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// MaxPriceRules caps the rules that are indexed for a store, since each rule adds a price to every entry.
	MaxPriceRules = 100
	// maxRuleSteps limits the elements of a rule, to bound the work of pricing one entry.
	// If a rule includes another rule twice, the included rule's elements count twice.
	maxRuleSteps = 1_000
)

// RuleRows has the rows of the price rules that the stores' contracts use, and of any rules that those rules include.
type RuleRows struct {
	Named    []NamedRuleRow // the rules of a store's default contract come first, then the rest by id
	Rules    []RuleRow
	Elements []ElementRow // sorted by sequence, then id
}

// NamedRuleRow says that a store uses a price rule: an unexpired term of one of the store's contracts refers to the rule.
type NamedRuleRow struct{ Store, Rule int64 }

// RuleRow is a row of PRICERULE that is not marked for delete. It is also a contract document's "price_rule".
type RuleRow struct {
	ID         int64  `json:"id,string"`
	Identifier string `json:"identifier,omitempty"`
}

// ElementRow is a row of PRELEMENT, with the names and values of its attributes.
type ElementRow struct {
	ID, Rule                     int64
	Template, Identifier, Parent string
	Names, Values                []string
	Lists                        []int64 // the price lists that the element refers to, except deleted ones
}

func (r *ElementRow) attributes(name string) (values []string) {
	for i := range r.Names {
		if r.Names[i] == name {
			values = append(values, r.Values[i])
		}
	}
	return values
}

func (r *ElementRow) attribute(name string) string {
	if values := r.attributes(name); len(values) == 1 {
		return values[0]
	}
	return ""
}

// These are the types of price rule element that tidelta can evaluate. Commerce calls an element's type its template.
const (
	pathStep        = "path"
	listStep        = "priceList"
	calculationStep = "calculatePrice"
	nestedStep      = "nestedPriceRule"
	branchStep      = "simpleBranch"
	conditionStep   = "priceListCondition"
	coordinatorStep = "coordinatorBranch"
)

// Rule is a price rule that can be evaluated.
type Rule struct {
	RuleRow
	Group string // the rule's key in a product's "prices"
	steps []step
	size  int
}

// A step is a parsed element of a price rule. Its children are its child elements.
// If the element includes another rule, its children are that rule's steps.
type step struct {
	*ElementRow
	option   string          // the element's calculationType, coordinatorType or inPriceLists attribute, such as "markUp"
	factor   decimal.Decimal // what a calculation multiplies the price by
	children []step
}

// Rules parses price rules on demand, and caches the results.
type Rules struct {
	named    map[int64][]NamedRuleRow // keyed by store
	rows     map[int64]*RuleRow
	elements map[int64][]ElementRow
	parsed   map[int64]parsedRule
}

type parsedRule struct {
	*Rule
	err error
}

// NewRules returns Rules for the given rows. It parses nothing yet.
func NewRules(rows RuleRows) *Rules {
	return &Rules{
		named:    groupBy(rows.Named, func(r NamedRuleRow) int64 { return r.Store }),
		rows:     indexBy(rows.Rules, func(r RuleRow) int64 { return r.ID }),
		elements: groupBy(rows.Elements, func(r ElementRow) int64 { return r.Rule }),
		parsed:   map[int64]parsedRule{},
	}
}

// Indexed lists the rules whose prices are in a store's product documents.
func (rs *Rules) Indexed(store *Store) (rules []*Rule) {
	named := rs.named[store.ID]
	for _, row := range named[:min(len(named), MaxPriceRules)] {
		if rule, err := rs.parse(row.Rule); err == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Get returns a price rule by id. If the store's documents have no prices for that rule, Get returns an error that says why.
func (rs *Rules) Get(store *Store, id int64) (*Rule, error) {
	if at := slices.Index(rs.named[store.ID], NamedRuleRow{store.ID, id}); at < 0 || at >= MaxPriceRules {
		return nil, fmt.Errorf("its price rule %d is past the limit of %d rules in a store", id, MaxPriceRules)
	}
	rule, err := rs.parse(id)
	if err != nil {
		return nil, fmt.Errorf("its %w", err)
	}
	return rule, nil
}

func (rs *Rules) parse(id int64) (*Rule, error) {
	if known, ok := rs.parsed[id]; ok {
		return known.Rule, known.err
	}
	row := rs.rows[id]
	if row == nil {
		return nil, fmt.Errorf("price rule %d is missing or marked for delete", id)
	}
	rs.parsed[id] = parsedRule{err: errNestedInItself} // if parsing reaches this rule again, it finds this error
	p := ruleParser{Rules: rs, rule: &Rule{RuleRow: *row, Group: "rule-" + formatID(id)}, byParent: groupBy(rs.elements[id], func(r ElementRow) string { return r.Parent })}
	err := p.parse()
	if err != nil {
		p.rule, err = nil, fmt.Errorf("price rule %d %q %w", id, row.Identifier, err)
	}
	rs.parsed[id] = parsedRule{p.rule, err}
	return p.rule, err
}

var errNestedInItself = errors.New("the rule is nested in itself")

type ruleParser struct {
	*Rules
	rule     *Rule
	byParent map[string][]ElementRow
}

func (p *ruleParser) parse() (err error) {
	elements := p.elements[p.rule.ID]
	identifiers := groupBy(elements, func(r ElementRow) string { return r.Identifier })
	for _, e := range elements {
		if e.Identifier == "" || e.Parent != "" && len(identifiers[e.Parent]) != 1 {
			return errNoTree
		}
	}
	p.rule.steps, err = p.children("")
	switch {
	case err != nil:
		return err
	case len(elements) == 0 || len(p.byParent) > 0: // an element that is still in byParent has a cycle among its ancestors
		return errNoTree
	case p.rule.size > maxRuleSteps:
		return fmt.Errorf("has more than %d elements, with those of its nested rules", maxRuleSteps)
	}
	return nil
}

var errNoTree = errors.New("has no elements, or some that do not form a tree (PRELEMENT.PARENT)")

func (p *ruleParser) children(parent string) ([]step, error) {
	rows := p.byParent[parent]
	delete(p.byParent, parent)
	steps := make([]step, len(rows))
	for i := range rows {
		children, err := p.children(rows[i].Identifier)
		if err != nil {
			return nil, err
		}
		p.rule.size++
		steps[i] = step{ElementRow: &rows[i], children: children}
		if s := &steps[i]; !p.parseAttributes(s) {
			return nil, fmt.Errorf("has an element %q that cannot be evaluated (PRELEMENT %d)", s.Template, s.ID)
		}
	}
	return steps, nil
}

var percentage = regexp.MustCompile(`^[-+]?(\d{1,20}(\.\d{0,20})?|\.\d{1,20})$`)

// parseAttributes fills in a step from its element's attributes.
// It reports whether the attributes and children are valid for that type of element (its Template).
func (p *ruleParser) parseAttributes(s *step) bool {
	isLeaf := len(s.children) == 0
	hasPaths := !isLeaf && !slices.ContainsFunc(s.children, func(child step) bool { return child.Template != pathStep })
	switch s.Template {
	case pathStep:
		return true
	case branchStep:
		return hasPaths
	case coordinatorStep:
		s.option = s.attribute("coordinatorType")
		return hasPaths && slices.Contains([]string{"lowestPrice", "highestPrice", "firstValidPath"}, s.option)
	case listStep:
		return isLeaf && isID(s.attribute("priceListId"))
	case conditionStep:
		lists := s.attributes("priceListId")
		s.option = s.attribute("inPriceLists")
		return isLeaf && len(lists) > 0 && anyOrAll(false, lists, isID) && (s.option == "yes" || s.option == "no")
	case calculationStep:
		s.option = s.attribute("calculationType")
		percent := s.attribute(s.option + "Percentage")
		if !isLeaf || s.option != "markUp" && s.option != "markDown" || !percentage.MatchString(percent) {
			return false
		}
		share := decimal.RequireFromString(strings.TrimPrefix(percent, "+")).Shift(-2)
		if s.option == "markDown" {
			share = share.Neg()
		}
		s.factor = share.Add(decimal.NewFromInt(1))
		return !s.factor.IsNegative()
	case nestedStep:
		text := s.attribute("priceRuleId")
		if !isLeaf || !isID(text) {
			return false
		}
		id, _ := strconv.ParseInt(text, 10, 64) // isID has checked the text
		nested, err := p.Rules.parse(id)
		if err == nil {
			s.children = nested.steps
			p.rule.size += nested.size
		}
		return err == nil
	}
	return false
}

func isID(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil && text[0] != '+'
}
