package transforms

import "github.com/goccy/go-json"

// LocationRows is what location documents are built from.
type LocationRows struct {
	Locations    []LocationRow
	Descriptions []NameRow
}

// LocationRow is an active row of STLOC.
type LocationRow struct {
	ID, Store         int64
	Identifier, Phone string
	Address
	Latitude, Longitude string  // decimal text; empty if out of range
	Centres             []int64 // sorted by id
}

// NameRow has the name and description of a location or a store, in one language.
type NameRow struct {
	Translation[int64]
	Name, Description string
}

// Address is where a location is.
type Address struct {
	Lines   []string `json:"lines,omitempty"`
	City    string   `json:"city,omitempty"`
	State   string   `json:"state,omitempty"`
	Country string   `json:"country,omitempty"`
	Zipcode string   `json:"zipcode,omitempty"`
}

// Point is a place on the globe, in the engine's geo_point format.
type Point struct {
	Latitude  json.Number `json:"lat"`
	Longitude json.Number `json:"lon"`
}

// LocationDocument describes a physical shop in one store and language.
type LocationDocument struct {
	ID struct {
		ID
		Location string `json:"location"`
	} `json:"id"`
	Identifier struct {
		Identifier
		Location string `json:"location,omitempty"`
	} `json:"identifier"`
	Workspace   string   `json:"workspace_name"`
	Name        Text     `json:"name,omitzero"`
	Description Text     `json:"description,omitzero"`
	Address     Address  `json:"address,omitzero"`
	Phone       string   `json:"phone,omitempty"`
	Point       *Point   `json:"point,omitempty"`
	Centres     []string `json:"centres,omitempty"`
}

// Locations returns a builder of location documents. The builder returns nil for an inactive location, or another store's.
func Locations(rows LocationRows) func(View, int64) *LocationDocument {
	locations, descriptions := indexBy(rows.Locations, func(r LocationRow) int64 { return r.ID }), translate(rows.Descriptions)
	return func(v View, id int64) *LocationDocument {
		row := locations[id]
		if row == nil || !v.Store.uses(row.Store) {
			return nil
		}
		text := descriptions.in(v, id)
		d := &LocationDocument{
			Workspace: baseWorkspace, Name: searchable(text.Name), Description: Text{Raw: text.Description, Text: text.Description},
			Address: row.Address, Phone: row.Phone, Centres: FormatIDs(row.Centres),
		}
		d.ID.ID, d.ID.Location = v.id, formatID(id)
		d.Identifier.Identifier, d.Identifier.Location = v.identifier("location"), row.Identifier
		if len(row.Lines) == 0 {
			d.Address.Lines = nil // omitzero drops an empty address only if its slice is nil
		}
		if row.Latitude != "" && row.Longitude != "" {
			d.Point = &Point{json.Number(row.Latitude), json.Number(row.Longitude)}
		}
		return d
	}
}
