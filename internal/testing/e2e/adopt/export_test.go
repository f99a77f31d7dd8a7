package adopt

import (
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestExportNeedsOnlyToReadTheCommerceTables(t *testing.T) {
	testbed.Long(t)
	shop := e2e.NewShop(t, testbed.Sample(), testbed.Path("examples", "reviews.sql"))
	reader := shop.With("TIDELTA_KAFKA_BROKERS", "", "TIDELTA_SEARCH_URL", "", "TIDELTA_DATABASE_URL",
		shop.Role("GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s; ALTER ROLE %[1]s SET default_transaction_read_only = on"))

	t.Run("a bulk request takes it, and then holds the model's documents", func(t *testing.T) {
		s := shop.In(t)
		var reply struct{ Errors bool }
		for _, alias := range strings.Fields(`store 1.catalog 1.attribute 1.category 1.product 1.url 1.synonym 1.location 1.contract
			2.catalog 2.attribute 2.category 2.product 2.url 2.synonym 2.location 2.contract`) {
			s.MustEngine(http.MethodPut, "/old."+s.Env+"."+alias, `{"mappings":{"dynamic":false},"aliases":{"`+s.Env+"."+alias+`":{}}}`, nil)
		}
		s.MustEngine(http.MethodPost, "/_bulk?refresh=true", reader.In(t).Must("export"), &reply)
		if reply.Errors {
			t.Fatal("the engine refused a document")
		}
		s.ExpectModel()
	})

	t.Run("it keeps to a store and a kind, and has the custom fields", func(t *testing.T) {
		s := reader.In(t).With("TIDELTA_EXTENSIONS", testbed.Path("examples", "extensions"))
		output := s.Must("export", "--store", "2", "--kind", "product")
		if lines := strings.Count(output, "\n"); lines != 2*27 {
			t.Errorf("want 27 documents, got %d lines", lines)
		}
		expectText(t, output, `"custom":{"ratings":{"average":3,"count":3}},"__meta"`)
		s.Fails(2, "--kind must be", "export", "--kind", "products")
		s.Fails(2, "store 9 is not one", "export", "--store", "9")
	})

	// This subtest follows the manual's steps for migrating from another indexer. The indexes that the first subtest filled
	// play the part of that indexer's indexes.
	t.Run("tidelta then runs beside those indexes, takes over and goes back", func(t *testing.T) {
		s := shop.In(t).With("TIDELTA_DELTAS", "share")
		theirs := s.Aliases()["1.product"]
		expectText(t, s.Must("doctor"), "another indexer holds the aliases")
		s.Start()
		s.Fails(1, "our indexes are up to date, but the alias", "wait")
		expectText(t, s.Must("verify"), "Checked 198 documents: 0 wrong")
		expectText(t, s.Must("status"), "--take-over")
		expectText(t, s.Must("explain", "JACKET"), "go to an index that tidelta does not keep")
		expectText(t, reader.In(t).Run("export", "--kind", "store").Stderr, "cannot read the schema tidelta")
		s.Must("rebuild", "--take-over")
		s.Wait()
		if s.Aliases()["1.product"] == theirs {
			t.Error("the alias was not taken")
		}
		s.Must("rollback", "--hand-back")
		if now := s.Aliases()["1.product"]; now != theirs {
			t.Errorf("the alias is at %s, not back at %s", now, theirs)
		}
	})
}
