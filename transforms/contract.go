package transforms

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ContractRows has the rows for a batch of contracts and their base contracts.
type ContractRows struct {
	Contracts []ContractRow     // sorted by id
	Terms     []ContractTermRow // sorted by id
	Filters   FilterRows
	Rules     RuleRows
	Denied    struct{ Terms, Filters, Rules []string } // tables that exist, but that the database role cannot read
}

// ContractRow is a row of CONTRACT, joined to TRADING.
type ContractRow struct {
	ID           int64
	Name         string
	Family, Base *int64 // Family identifies all the versions of one contract; Base is the Family that it inherits from
	Active       bool   // the contract is approved, and has started and not ended
	End          *time.Time
	Stores       []int64
}

// ContractTermRow is a row of TERMCOND that restricts entries or sets prices.
type ContractTermRow struct {
	ID, Contract int64
	Type         string
	Filter, Rule *int64
	InPeriod     bool // the term has started and not ended
	Private      bool // the term applies only to certain buyers
}

const filterTerm, ruleTerm = "CatalogFilterTC", "PriceRuleTC"

// limitsRange reports whether the term restricts which entries a buyer sees. Of these term types, only filterTerm is supported.
func (t ContractTermRow) limitsRange() bool {
	return t.Type == filterTerm || t.Type == "PriceTCMasterCatalogWithFiltering" || strings.HasPrefix(t.Type, "ProductSetTC")
}

// ContractDocument says what the buyers under a contract may see in a store, and which prices they pay.
type ContractDocument struct {
	ID struct {
		Store    string `json:"store"`
		Contract int64  `json:"contract,string"`
	} `json:"id"`
	Identifier Identifier `json:"identifier"`
	Workspace  string     `json:"workspace_name"`
	Name       Text       `json:"name,omitzero"`
	Default    bool       `json:"default"`
	End        string     `json:"end,omitempty"`
	// Unsupported says why tidelta cannot work out which entries the contract allows. The fields below are then empty.
	Unsupported string  `json:"unsupported,omitempty"`
	Filter      *Filter `json:"filter,omitempty"`
	// PriceGroup is the key of the contract's prices in a product's "prices", or empty if the contract has no prices.
	PriceGroup string   `json:"price_group,omitempty"`
	PriceRule  *RuleRow `json:"price_rule,omitempty"`
	Unpriced   string   `json:"unpriced,omitempty"` // why the contract's own prices cannot be computed
}

// Problem explains in a sentence why the contract is unsupported or unpriced, or returns "".
func (d *ContractDocument) Problem() string {
	name := fmt.Sprintf("contract %d %q of store %s", d.ID.Contract, d.Name.Raw, d.ID.Store)
	switch {
	case d.Unsupported != "":
		return name + " is unsupported, so calls for it are refused: " + d.Unsupported
	case d.Unpriced != "" && d.Default:
		return name + " has the offer prices instead of its own: " + d.Unpriced
	case d.Unpriced != "":
		return name + " has no prices: " + d.Unpriced
	}
	return ""
}

// Contracts builds contract documents.
type Contracts struct {
	*ContractRows
	byID     map[int64]*ContractRow
	families map[int64][]*ContractRow // the active versions of each contract, keyed by ContractRow.Family
	terms    map[int64][]ContractTermRow
	filters  *filters
	rules    *Rules
}

// NewContracts indexes the rows.
func NewContracts(rows *ContractRows) *Contracts {
	c := &Contracts{
		ContractRows: rows, byID: indexBy(rows.Contracts, func(r ContractRow) int64 { return r.ID }), families: map[int64][]*ContractRow{},
		terms: groupBy(rows.Terms, func(r ContractTermRow) int64 { return r.Contract }), filters: newFilters(rows.Filters), rules: NewRules(rows.Rules),
	}
	for i, row := range rows.Contracts {
		if row.Active && row.Family != nil {
			c.families[*row.Family] = append(c.families[*row.Family], &rows.Contracts[i])
		}
	}
	return c
}

// Document builds a contract's document for a store. It returns nil if the contract is not in force in that store.
func (c *Contracts) Document(store *Store, id int64) *ContractDocument {
	row, isDefault := c.byID[id], id == store.DefaultContract && id != 0
	if !isDefault && (row == nil || !row.Active || !slices.Contains(row.Stores, store.ID)) {
		return nil
	}
	if row == nil {
		row = &ContractRow{ID: id}
	}
	d := &ContractDocument{Identifier: Identifier{Specification: "contract", Store: store.Identifier}, Workspace: baseWorkspace, Name: sortable(row.Name), Default: isDefault}
	d.ID.Store, d.ID.Contract = formatID(store.ID), id
	if !isDefault {
		d.End = formatTime(row.End)
	}

	filter, err := c.filterOf(store, row)
	if err != nil {
		d.Unsupported = err.Error()
		return d
	}
	rule, err := c.ruleOf(store, row)
	if errors.Is(err, errPrivateTerm) {
		d.Unsupported = err.Error()
		return d
	}
	d.Filter, d.PriceGroup = filter, OfferPriceGroup
	switch {
	case err != nil && isDefault:
		d.Unpriced = err.Error()
	case err != nil:
		d.Unpriced, d.PriceGroup = err.Error(), ""
	case rule != nil:
		d.PriceGroup, d.PriceRule = rule.Group, &rule.RuleRow
	}
	return d
}

var errPrivateTerm = errors.New("it has a term that holds for some members only")

// The inherited method returns the contract's terms that satisfy `wanted`. If none does, it tries each base contract in turn.
func (c *Contracts) inherited(row *ContractRow, wanted func(ContractTermRow) bool) ([]ContractTermRow, error) {
	seen := map[int64]bool{}
	for !seen[row.ID] {
		seen[row.ID] = true
		terms := slices.DeleteFunc(slices.Clone(c.terms[row.ID]), func(t ContractTermRow) bool { return !wanted(t) })
		if at := slices.IndexFunc(terms, func(t ContractTermRow) bool { return t.Private }); at >= 0 {
			return nil, fmt.Errorf("%w (TERMCOND %d, PARTICIPNT)", errPrivateTerm, terms[at].ID)
		}
		if len(terms) > 0 || row.Base == nil {
			return terms, nil
		}
		if members := len(c.families[*row.Base]); members != 1 {
			return nil, fmt.Errorf("its base, the family %d, has %d active contracts", *row.Base, members)
		}
		row = c.families[*row.Base][0]
	}
	return nil, nil
}

// soleTerm returns the id of the one filter or price rule that all the terms refer to.
// `denied` lists the required tables that the database role cannot read. If there are any, soleTerm fails.
func soleTerm(terms []ContractTermRow, ofType string, denied []string, idOf func(ContractTermRow) *int64) (int64, error) {
	for _, t := range terms {
		switch {
		case t.Type != ofType:
			return 0, fmt.Errorf("it has a term of the type %q (TERMCOND %d)", t.Type, t.ID)
		case idOf(t) == nil:
			return 0, fmt.Errorf("its %s names nothing (TERMCOND %d)", ofType, t.ID)
		case *idOf(t) != *idOf(terms[0]):
			return 0, fmt.Errorf("two of its %s terms hold at once (TERMCOND %d and %d)", ofType, terms[0].ID, t.ID)
		}
	}
	if len(denied) > 0 {
		return 0, notGranted(denied)
	}
	return *idOf(terms[0]), nil
}

func notGranted(tables []string) error {
	return fmt.Errorf("the role cannot read %s: `tidelta doctor` prints the grants", strings.Join(tables, ", "))
}

func (c *Contracts) filterOf(store *Store, row *ContractRow) (*Filter, error) {
	if len(c.Denied.Terms) > 0 {
		return nil, notGranted(c.Denied.Terms)
	}
	terms, err := c.inherited(row, ContractTermRow.limitsRange)
	if len(terms) == 0 {
		return nil, err
	}
	id, err := soleTerm(terms, filterTerm, c.Denied.Filters, func(t ContractTermRow) *int64 { return t.Filter })
	if err != nil {
		return nil, err
	}
	return c.filters.get(store, id)
}

// ruleOf returns the contract's price rule, or nil if the contract's buyers pay the ordinary offer prices.
func (c *Contracts) ruleOf(store *Store, row *ContractRow) (*Rule, error) {
	terms, err := c.inherited(row, func(t ContractTermRow) bool { return !t.limitsRange() && (t.InPeriod || t.Type != ruleTerm) })
	if len(terms) == 0 {
		return nil, err
	}
	id, err := soleTerm(terms, ruleTerm, c.Denied.Rules, func(t ContractTermRow) *int64 { return t.Rule })
	if err != nil {
		return nil, err
	}
	return c.rules.Get(store, id)
}
