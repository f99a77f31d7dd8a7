package shop

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestLanguageAndStoreColumnsAreKnownInAnyCase(t *testing.T) {
	shapeOf := func(names ...string) (customShape, error) {
		var fields []pgconn.FieldDescription
		for _, name := range names {
			fields = append(fields, pgconn.FieldDescription{Name: name, DataTypeOID: pgtype.Int4OID})
		}
		return CustomQuery{}.shape(fields, pgtype.NewMap())
	}
	shape, err := shapeOf("id", "LANGUAGE_ID", "Store_Id", "STARS")
	if err != nil || shape.Language != "c1" || shape.Store != "c2" || len(shape.Columns) != 1 || shape.Columns[0].Name != "STARS" {
		t.Errorf("got %+v, %v", shape, err)
	}
	if _, err := shapeOf("id", "LANGUAGE_ID", "language_id", "stars"); err == nil {
		t.Error("two language columns were taken")
	}
}
