// Package mirror tests a shop that is indexed through a mirror. The tests with Debezium's real
// connectors take minutes, and run with `make test-mirror`.
package mirror

import (
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// The mirrored function returns a shop and an empty database. The shop's own database is the source, and tidelta uses the
// empty database as the mirror.
func mirrored(t *testing.T, files ...string) (*e2e.Shop, *testbed.Database) {
	shop, mirror := e2e.NewShop(t, files...), testbed.NewEmptyDatabase(t)
	shop.Set("TIDELTA_DATABASE_URL", mirror.URL, "TIDELTA_DELTAS", "mirror")
	return shop, mirror
}

// These are the alias and the _id of the stove's document in the sample shop.
const (
	products = "1.product"
	stove    = "1--1-10001-420"
)
