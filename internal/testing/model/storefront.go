package model

import (
	"slices"

	"github.com/shopspring/decimal"
)

func (v *view) synonymDocuments() map[string]object {
	documents := map[string]object{}
	for _, association := range v.tables["srchtermassoc"].filter(v.onPath).with("language_id", v.language) {
		id := association["srchtermassoc_id"]
		kind := map[string]string{"1": "synonyms", "2": "also", "3": "instead", "4": "landing"}[association["associationtype"]]
		all := v.where("srchterm", "srchtermassoc_id", id).filter(func(r row) bool { return r["term"] != "" })
		terms, associated := all.with("type", "1"), all.with("type", "2")
		if kind == "synonyms" {
			terms, associated = all, nil
		}
		sorted := func(rs rows) []string { return slices.Sorted(slices.Values(rs.distinct("term").column("term"))) }
		if kind != "" {
			documents[id] = v.document("synonym", object{"synonym": id}, object{}, object{"type": kind, "terms": sorted(terms), "associated": sorted(associated)})
		}
	}
	return documents
}

func (v *view) locationDocuments() map[string]object {
	documents := map[string]object{}
	for _, location := range v.tables["stloc"].filter(v.onPath) {
		if !location.isSet("active") {
			continue
		}
		id := location["stloc_id"]
		text := v.described("stlocds", "stloc_id", id)
		within := func(column string, limit int64) bool {
			degrees, ok := location.decimal(column)
			return ok && degrees.Abs().LessThanOrEqual(decimal.NewFromInt(limit))
		}
		documents[id] = v.document("location", object{"location": id}, object{"location": location["identifier"]}, object{
			"name":        searchable(text["name"]),
			"description": object{"raw": text["description"], "text": text["description"]},
			"address": object{
				"lines": []any{location["address1"], location["address2"], location["address3"]},
				"city":  location["city"], "state": location["state"], "country": location["country"], "zipcode": location["zipcode"],
			},
			"phone": location["phone"],
			"point": unless(!within("latitude", 90) || !within("longitude", 180),
				object{"lat": location.number("latitude"), "lon": location.number("longitude")}),
			"centres": v.where("stlffmrel", "stloc_id", id).by("ffmcenter_id").distinct("ffmcenter_id").column("ffmcenter_id"),
		})
	}
	return documents
}
