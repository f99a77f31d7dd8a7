package explain

import (
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/control/verify"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// Report is all that is known of what has a part number, name or id. It is what `explain --json` prints.
type Report struct {
	SKU string    `json:"sku"` // what was asked for
	Now time.Time `json:"now"`
	// Reasons hold for every entry: there is none, indexing is paused, or the mirror is behind its source.
	Reasons []Reason `json:"reasons"`
	// Entries has several if several owners use the part number, or several entries the name.
	Entries    []CatalogEntry `json:"entries"`
	Categories []CatalogEntry `json:"categories"`
	// Others lists the things of that name beyond the first few, without explaining them.
	Others []shop.Match `json:"others"`
	// Warnings say what Kafka or the engine could not tell.
	Warnings []string `json:"warnings"`
}

// Code names a reason, for programs.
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

// Reason is something that hides an entry, or keeps its documents from being up to date.
type Reason struct {
	Code Code `json:"code"`
	// Text is in a shop's words, and Detail has the tables, topics and ids behind it.
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
	// Indirect marks a reason that is about a change to something else, such as a relative or a category.
	Indirect bool `json:"indirect,omitempty"`

	heldStore int64 // the store that a Braked reason is about
}

// CatalogEntry is an entry or a category, as each store sees it.
type CatalogEntry struct {
	shop.Match
	Type       string            `json:"type"`
	Verdict    Verdict           `json:"verdict"`
	Reasons    []Reason          `json:"reasons"`
	DeadLetter *state.DeadLetter `json:"dead_letter,omitempty"`
	Stores     []Store           `json:"stores"`
}

// Store is an entry in one store.
type Store struct {
	ID         int64      `json:"id,string"`
	Identifier string     `json:"identifier"`
	Alias      string     `json:"alias"`
	Index      string     `json:"index,omitempty"`
	Reasons    []Reason   `json:"reasons"`
	Offers     []Offer    `json:"offers"` // the entry's own, and those of the items or components that can give it a price
	Documents  []Document `json:"documents"`
	URLs       []URL      `json:"urls"`
	Contract   *Contract  `json:"contract,omitempty"` // if one was asked for, and is in force here

	// unrelated is set if it belongs to another store, and has no place in a catalog of this one.
	unrelated bool
}

// Document is an entry in one language and catalog.
type Document struct {
	ID                string `json:"id"`
	Language          int64  `json:"language,string"`
	Locale            string `json:"locale"`
	Catalog           int64  `json:"catalog,string"`
	CatalogIdentifier string `json:"catalog_identifier"`
	CatalogName       string `json:"catalog_name"`
	DefaultCatalog    bool   `json:"default_catalog"`
	// ListedAs is the entry whose row stands for this one in a listing: itself, or its product.
	ListedAs int64 `json:"listed_as,string,omitempty"`
	// Searchable says that the store's alias leads to a displayable document, and that the entry is
	// within its dates and the default contract's range, or that the menu leads to the category. It is false if the index was not read.
	Searchable bool `json:"searchable"`
	// Compared says that the index was read.
	Compared bool `json:"compared"`
	// Reasons and Prices follow from the database.
	Reasons []Reason `json:"reasons"`
	Prices  []Price  `json:"prices"`
	// Problem is empty if the index agrees with the database.
	Problem     verify.Problem `json:"problem,omitempty"`
	Differences []Difference   `json:"differences"`
}

// Price is what a shopper pays in one currency, under the store's default contract.
type Price struct {
	Currency string `json:"currency"`
	Amount   string `json:"amount"`
	Rule     string `json:"rule"`
	Offer    int64  `json:"offer,string,omitempty"` // none for a sum or a price rule
	SKU      string `json:"sku,omitempty"`          // whose offer it is
}

// Offer is an offer's price in one currency.
type Offer struct {
	ID       int64  `json:"id,string"`
	SKU      string `json:"sku"`
	List     int64  `json:"price_list,string"`
	Currency string `json:"currency,omitempty"`
	Amount   string `json:"amount,omitempty"`
	// Counts says that it is its own entry's price in this store, or that the default contract's price rule
	// may use it. Otherwise WhyNot is set.
	Counts bool   `json:"counts"`
	WhyNot string `json:"why_not,omitempty"`

	entry int64 // whose offer it is
}

// Difference is a field with both its values. One that is absent is null.
type Difference struct {
	Field    string          `json:"field"`
	Database json.RawMessage `json:"database"`
	Index    json.RawMessage `json:"index"`
	// Words has the field and its values as a person would write them. About is empty for a field that a shop has no word for.
	Words struct {
		About    string `json:"about"`
		Database string `json:"database"`
		Index    string `json:"index"`
	} `json:"words"`
}
