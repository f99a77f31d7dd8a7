// Package model computes the documents that the indexes should have, independently of the product, for tests to compare
// with. It keeps whole tables in memory, prefers plain code to fast code, and imports nothing from the product. Start with
// shop.go, rows.go and view.go. Each other file states the rules for one kind of document or field.
package model

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

var tables = strings.Fields(`
	language storeent store storelang storerel storedef storecat storedefcat catalog catalogdsc
	catgroup storecgrp catgrpdesc cattogrp catgrprel
	catentry storecent catentdesc storecatovrgrp catentdescovr catentrel catgpenrel massoccece
	seourl seourlkeyword seoredirect seopagedef seopagedefdesc seopagedefovr plpage storeentds
	srchtermassoc srchterm stloc stlocds stlffmrel
	qtyunitdsc attr attrdesc attrval attrvaldesc catentryattr
	srchattr srchattrprop attrdictsrchconf facet facetdesc facetcatgrp
	tradeposcn catgrptpc offer offerprice listprice inventory
	langpair shparrange storetpc sttpcusg atchreldsc
	contract trading storecntr termcond participnt catfilter cfcatgroup cfcondgrp cfcond cfcondval cfproductset prsetcerel
	pricerule preletemplate prelement prelementattr
	atchobjtyp atchrlus atchtgt atchtgtdsc atchast atchastlg atchrel`)

// Shop is a Commerce database at one instant. It is not safe for concurrent use.
type Shop struct {
	// NoFallback turns off the use of another language's description where a description is missing.
	NoFallback bool

	tables  map[string]rows
	indexes map[[2]string]map[string]rows // by table and column, then by value
}

// Load reads every table, in one REPEATABLE READ transaction.
func Load(ctx context.Context, conn *pgx.Conn) (*Shop, error) {
	shop := &Shop{tables: map[string]rows{}, indexes: map[[2]string]map[string]rows{}}
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, conn, snapshot, func(tx pgx.Tx) error {
		for _, table := range tables {
			result, _ := tx.Query(ctx, "SELECT * FROM "+table, pgx.QueryExecModeSimpleProtocol) // CollectRows returns the error
			var err error
			shop.tables[table], err = pgx.CollectRows(result, scan)
			if err != nil {
				return fmt.Errorf("reading %s: %w", table, err)
			}
		}
		return nil
	})
	return shop, err
}

func scan(source pgx.CollectableRow) (row, error) {
	r := row{}
	for i, column := range source.FieldDescriptions() {
		if value := source.RawValues()[i]; value != nil {
			r[column.Name] = strings.TrimRight(string(value), " ")
		}
	}
	return r, nil
}

func (s *Shop) where(table, column, value string) rows {
	key := [2]string{table, column}
	if s.indexes[key] == nil {
		index := map[string]rows{}
		for _, r := range s.tables[table] {
			if r.has(column) {
				index[r[column]] = append(index[r[column]], r)
			}
		}
		s.indexes[key] = index
	}
	return s.indexes[key][value]
}

func (s *Shop) get(table, id string) row { return s.where(table, table+"_id", id).first() }

// Documents returns every expected document, without its __meta field. The result is keyed by alias (such as "1.product" or
// "store") and then by _id. The now parameter decides which offers are valid.
func (s *Shop) Documents(now time.Time) map[string]map[string]any {
	aliases := map[string]map[string]any{"store": {}}
	for _, store := range s.indexedStores() {
		id := store["store_id"]
		attributes, catalogs, categories, products := object{}, object{}, object{}, object{}
		aliases[id+".attribute"], aliases[id+".catalog"] = attributes, catalogs
		aliases[id+".category"], aliases[id+".product"] = categories, products
		urls, synonyms, locations := object{}, object{}, object{}
		aliases[id+".url"], aliases[id+".synonym"], aliases[id+".location"] = urls, synonyms, locations
		contracts := object{}
		aliases[id+".contract"] = contracts

		for _, language := range s.languages(store) {
			v := s.newView(store, language, now)
			add(contracts, id, v.contractDocuments()) // contract documents are the same in every language
			prefix := id + "-" + language
			aliases["store"][prefix] = prune(v.storeDocument())
			add(attributes, prefix, v.attributeDocuments())
			add(catalogs, prefix, v.catalogDocuments())
			add(urls, prefix, v.urlDocuments())
			add(synonyms, prefix, v.synonymDocuments())
			add(locations, prefix, v.locationDocuments())
			for _, catalog := range v.catalogs() {
				t := v.tree(catalog)
				add(categories, prefix+"-"+catalog, t.categoryDocuments())
				add(products, prefix+"-"+catalog, t.productDocuments())
			}
		}
	}
	return aliases
}

func add(index object, prefix string, documents map[string]object) {
	for id, document := range documents {
		index[prefix+"-"+id] = prune(document)
	}
}
