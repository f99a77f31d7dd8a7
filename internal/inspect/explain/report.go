package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/control/verify"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// Report explains the entries and categories that match the user's text. `explain --json` prints it.
type Report struct {
	SKU string    `json:"sku"` // the text that was looked up
	Now time.Time `json:"now"`
	// Reasons apply to the whole report: nothing matched, indexing is paused, or the mirror is behind.
	Reasons    Reasons        `json:"reasons"`
	Entries    []CatalogEntry `json:"entries"`
	Categories []CatalogEntry `json:"categories"`
	// Others lists the remaining matches, if there are more than maxExplained. They are named but not explained.
	Others []shop.Match `json:"others"`
	// Warnings describes the requests to Kafka or the engine that failed.
	Warnings []string `json:"warnings"`
}

// Code identifies a kind of Reason, for programs that read the JSON output.
type Code string

const (
	NoSuchPartNumber Code = "no_such_part_number"
	NamesNotRead     Code = "names_not_read"
	Paused           Code = "paused"
	Waiting          Code = "waiting"
	Blocked          Code = "blocked"
	Braked           Code = "braked"
	NotReported      Code = "not_reported"
	Unanswered       Code = "unanswered"
	MirrorBehind     Code = "mirror_behind"
	Deleted          Code = "deleted"
	DeadLettered     Code = "dead_lettered"
	LetterDropped    Code = "dead_letter_dropped"
	MarkedForDelete  Code = "marked_for_delete"
	OffStorePath     Code = "off_store_path"
	NoViews          Code = "no_catalog_or_language"
	NoIndex          Code = "no_index"
	RebuildOwed      Code = "rebuild_owed"
	AliasElsewhere   Code = "alias_elsewhere"
	NoCategory       Code = "no_reachable_category"
	NotInMenu        Code = "not_in_menu"
	MenuDiffers      Code = "menu_differs"
	Unpublished      Code = "unpublished"
	OutOfDates       Code = "out_of_dates"
	OutOfRange       Code = "out_of_range"
	NoValidOffer     Code = "no_valid_offer"
	Unbuildable      Code = "unbuildable"
)

// Reason is one reason why an entry is hidden, or why its documents are out of date.
type Reason struct {
	Code Code `json:"code"`
	// Text is in plain words, for a merchandiser. Detail is for an operator, and names tables, topics and ids.
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
	// Indirect is true if the reason is about a change to something else, such as a related entry or a category.
	Indirect bool `json:"indirect,omitempty"`

	heldStore int64 // if Code is Braked, the store that the brake holds
}

// Reasons lists why an entry or a category is hidden or out of date.
type Reasons []Reason

// add appends a reason. The returned pointer is valid until the next add.
func (rs *Reasons) add(code Code, format string, args ...any) *Reason {
	*rs = append(*rs, Reason{Code: code, Text: fmt.Sprintf(format, args...)})
	return &(*rs)[len(*rs)-1]
}

func (r *Reason) detail(format string, args ...any) { r.Detail = fmt.Sprintf(format, args...) }

// The having method returns the reasons that have any of the codes. It drops a reason whose text repeats an earlier one.
func (rs Reasons) having(codes ...Code) Reasons {
	found := Reasons{}
	for _, r := range rs {
		if slices.Contains(codes, r.Code) && !slices.ContainsFunc(found, func(other Reason) bool { return other.Text == r.Text }) {
			found = append(found, r)
		}
	}
	return found
}

func (rs Reasons) has(codes ...Code) bool { return len(rs.having(codes...)) > 0 }

// CatalogEntry describes an entry or a category, and its state in each store.
type CatalogEntry struct {
	shop.Match
	Type       string            `json:"type"`
	Verdict    Verdict           `json:"verdict"`
	Reasons    Reasons           `json:"reasons"`
	DeadLetter *state.DeadLetter `json:"dead_letter,omitempty"`
	Stores     []Store           `json:"stores"`
}

// Store describes an entry or a category in one store.
type Store struct {
	ID         int64      `json:"id,string"`
	Identifier string     `json:"identifier"`
	Alias      string     `json:"alias"`
	Index      string     `json:"index,omitempty"`
	Reasons    Reasons    `json:"reasons"`
	Offers     []Offer    `json:"offers"` // includes the offers of the entry's items or components
	Documents  []Document `json:"documents"`
	URLs       []URL      `json:"urls"`
	Contract   *Contract  `json:"contract,omitempty"` // nil unless the contract that the user asked about is active in this store

	unrelated bool // the entry belongs to another store, and is in none of this store's catalogs
}

// Document describes an entry or a category in one language and catalog.
type Document struct {
	ID                string `json:"id"`
	Language          int64  `json:"language,string"`
	Locale            string `json:"locale"`
	Catalog           int64  `json:"catalog,string"`
	CatalogIdentifier string `json:"catalog_identifier"`
	CatalogName       string `json:"catalog_name"`
	DefaultCatalog    bool   `json:"default_catalog"`
	// ListedAs is the id that represents the entry in product search results: its own id, or its parent product's id.
	ListedAs int64 `json:"listed_as,string,omitempty"`
	// Searchable is true if shoppers can find the document: it is displayable, and in the index that the store's alias points
	// to. An entry must also be on sale and allowed by the default contract. A category must also be in the menu.
	Searchable bool `json:"searchable"`
	// Compared is true if the indexed document could be read, and so was compared with the database.
	Compared bool `json:"compared"`
	// Reasons and Prices come from the database, not from the index.
	Reasons     Reasons        `json:"reasons"`
	Prices      []Price        `json:"prices"`
	Problem     verify.Problem `json:"problem,omitempty"` // empty if the index agrees with the database
	Differences []Difference   `json:"differences"`
}

// Price is what a shopper pays in one currency, under the store's default contract.
type Price struct {
	Currency string `json:"currency"`
	Amount   string `json:"amount"`
	Rule     string `json:"rule"`
	Offer    int64  `json:"offer,string,omitempty"` // 0 if the price is the sum of a bundle's components, or comes from a price rule
	SKU      string `json:"sku,omitempty"`          // the part number of the entry that has the offer
}

// Offer is an offer's price in one currency.
type Offer struct {
	ID       int64  `json:"id,string"`
	SKU      string `json:"sku"`
	List     int64  `json:"price_list,string"`
	Currency string `json:"currency,omitempty"`
	Amount   string `json:"amount,omitempty"`
	// Counts is true if this offer sets its entry's price in this store, or if the default contract's price rule may use it.
	// If Counts is false, WhyNot gives the reason.
	Counts bool   `json:"counts"`
	WhyNot string `json:"why_not,omitempty"`

	entryID int64
}

// Difference is a field that has one value in the database and another in the index. An absent value is null.
type Difference struct {
	Field    string          `json:"field"`
	Database json.RawMessage `json:"database"`
	Index    json.RawMessage `json:"index"`
	// Words describes the difference for a merchandiser. Its About field is the field's everyday name, or empty if it has none.
	Words struct {
		About    string `json:"about"`
		Database string `json:"database"`
		Index    string `json:"index"`
	} `json:"words"`
}
