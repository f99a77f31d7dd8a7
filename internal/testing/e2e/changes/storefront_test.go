package changes

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const storefrontAliases = "1.location 1.synonym 1.url 2.location 2.synonym 2.url"

// expectRebuilt checks that the aliases in `want`, and no others, have moved to another index since `before`.
func expectRebuilt(t *testing.T, s *e2e.Shop, before map[string]string, want string) {
	t.Helper()
	var moved []string
	for alias, index := range s.Aliases() {
		if before[alias] != index {
			moved = append(moved, alias)
		}
	}
	slices.Sort(moved)
	if strings.Join(moved, " ") != want {
		t.Errorf("%q were rebuilt, want %q", moved, want)
	}
}

func TestURLsSynonymsAndLocations(t *testing.T) {
	shop, instance := e2e.Indexed(t, testbed.Sample())
	leadsTo := func(s *e2e.Shop, keyword string) (things string) {
		for _, hit := range s.Search("1.url", `{"bool":{"filter":[{"term":{"identifier.url":"`+keyword+`"}},{"term":{"id.language":"-1"}}]}}`) {
			things += s.Field("1.url", hit.ID, "token.identifier")
		}
		return things
	}

	t.Run("a keyword passes to another thing and back, and explain says so", func(t *testing.T) {
		s := shop.In(t)
		s.Exec(`INSERT INTO seourlkeyword VALUES (20, 2, -1, 1, 'storm-jacket', 1);` + e2e.EntryRow(300, "U"))
		s.Wait()
		if got := leadsTo(s, "storm-jacket"); got != `"TENT"` {
			t.Errorf("the nearer store's keyword leads to %s", got)
		}
		text := s.Must("explain", "JACKET", "--store", "1")
		for _, line := range []string{
			"en_US, URL /storm-jacket: it leads to ProductToken 300 (SEOURLKEYWORD 20), which has the same keyword\n",
			"en_US, URL /rain-jacket: redirects to /storm-jacket\n", "de_DE, URL /sturmjacke: active\n",
		} {
			if !strings.Contains(text, line) {
				t.Errorf("%q is not in\n%s", line, text)
			}
		}

		s.Exec(`DELETE FROM seourlkeyword WHERE seourlkeyword_id = 20;` + e2e.EntryRow(300, "U"))
		s.Wait()
		if got := leadsTo(s, "storm-jacket"); got != `"JACKET"` {
			t.Errorf("once that is deleted, it leads to %s", got)
		}
		s.Must("verify", "--repair")
		if left := s.Int("SELECT count(*) FROM tidelta.link WHERE child = 20 AND kind IN ('e', 'k')"); left != 0 {
			t.Errorf("%d links of the deleted keyword are left", left)
		}
		if kept := s.Int("SELECT count(*) FROM tidelta.link WHERE kind IN ('e', 'g', 's', 'r')"); kept != 10 {
			t.Errorf("nine keywords and a redirect have %d links", kept)
		}
	})

	t.Run("a synonym and a location arrive with no delta row and no wait", func(t *testing.T) {
		s := shop.In(t)
		s.Exec(`INSERT INTO srchterm VALUES (1, 1, 'Rain Cape'); UPDATE stloc SET active = 1 WHERE stloc_id = 3`)
		e2e.Eventually(t, "both are found", func() bool {
			return s.Count("1.synonym", `{"match":{"terms.text":"cape"}}`) == 1 &&
				s.Count("1.location", `{"geo_distance":{"distance":"1km","point":{"lat":54,"lon":-3}}}`) == 2
		})
	})

	t.Run("a store's new name reaches its titles, and rebuilds no other type", func(t *testing.T) {
		s := shop.In(t)
		before := s.Aliases()
		s.Exec(`UPDATE storeentds SET displayname = 'Fernwick & Co' WHERE language_id = -1`)
		s.Wait()
		s.Expect("1.url", "1--1-7", "page.title", `"About us | Fernwick & Co"`)
		expectRebuilt(t, s, before, "1.url store")
	})

	t.Run("types that an older version did not have are built while the others serve", func(t *testing.T) {
		s := shop.In(t)
		s.Wait()
		before := s.Aliases()
		instance.Stop()
		s.Exec("DELETE FROM tidelta.target WHERE kind IN ('url', 'synonym', 'location')")
		for _, alias := range strings.Fields(storefrontAliases) {
			s.MustEngine(http.MethodDelete, "/"+before[alias], "", nil)
		}
		shop.Start()
		s.Wait()
		expectRebuilt(t, s, before, storefrontAliases+" store")
	})

	t.Run("capture reports redirects and page definitions", func(t *testing.T) {
		s := shop.In(t)
		s.Must("capture", "install")
		s.Wait()
		before := s.Aliases()
		s.Change(`INSERT INTO seoredirect VALUES (2, 1, 6); UPDATE seopagedefovr SET apply_to_child = 0 WHERE object_id <> '0';
			UPDATE seopagedefdesc SET title = 'Only <seo:ProductName/>' WHERE seopagedef_id IN (SELECT seopagedef_id FROM seopagedefovr WHERE object_id = '300')`)
		s.Expect("1.url", "1--1-4", "redirect", `"jackets"`)
		s.Expect("1.url", "1--1-5", "page.title", `"Only Ridge tent"`)
		s.ExpectModel()
		expectRebuilt(t, s, before, "")

		s.Change("DELETE FROM seopagedef")
		s.Expect("2.url", "2--1-5", "page.title", `"Ridge tent | FernwickOutlet"`)
		expectRebuilt(t, s, before, "1.url 2.url store")
	})

	shop.Wait()
	shop.ExpectModel()
}
