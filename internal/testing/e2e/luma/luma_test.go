package luma

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestLumaIsIndexedAndFollowed(t *testing.T) {
	testbed.Long(t)
	shop, _ := e2e.Indexed(t, testbed.Luma(t))

	t.Run("has the counts and landmarks of its README", func(t *testing.T) {
		s := shop.In(t)
		for alias, want := range map[string]int{
			"1.product": 8160, "1.category": 108, "1.attribute": 42, "1.catalog": 4,
			"2.product": 2040, "2.category": 22, "2.attribute": 21, "2.catalog": 1, "store": 3,
		} {
			if got := s.Count(alias, e2e.All); got != want {
				t.Errorf("%s has %d documents, want %d", alias, got, want)
			}
		}
		if aliases := s.Aliases(); len(aliases) != 17 {
			t.Errorf("the asset store must have no alias, got %v", aliases)
		}
		s.Expect("1.product", "1--1-10502-10016", "identifier.sku.raw", `"MH01"`)
		s.Expect("1.product", "1--1-10502-10016", "path.10502", `["/5/32","/7/8/11"]`)
		s.Expect("1.product", "1--1-10502-10016", "prices.offer.usd", "52")
		s.Expect("1.product", "1--1-10502-10016", "inventories.total.quantity", "1500")
		s.Expect("1.product", "1--1-10001-12039", "prices.offer.usd", "158")
		s.Expect("1.product", "1--1-10001-12040", "type", `"package"`)
		s.Expect("1.category", "1--1-10502-25", "name.raw", `"Promotions"`)
		s.Expect("1.category", "1--1-10001-25", "name.raw", "")
		s.Expect("1.attribute", "1--1-7000000000000000004", "id.attribute", `"7000000000000000004"`)
	})

	t.Run("a bundle deleted with only a D row leaves its components", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		const contained = `{"term":{"relationship.container.id":"12039"}}`
		if got := s.Count("2.product", contained); got != 8 {
			t.Fatalf("the bundle has %d components, want 8", got)
		}
		s.Change("UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 12039" + e2e.EntryRow(12039, "D"))

		var updated []int64
		for _, e := range s.Events(index.Product, event.Live, since) {
			if e.Action == event.Update {
				updated = append(updated, e.IDs...)
			}
		}
		components := s.Int("SELECT count(*) FROM catentrel WHERE catentry_id_parent = 12039 AND catentry_id_child = ANY ($1)", updated)
		if components != 8 || !slices.Contains(updated, 12015) {
			t.Errorf("U events name %v, of which %d are components; want all 8", updated, components)
		}
		if s.Find("1.product", "1--1-10001-12039").Source != nil || s.Count("1.product", contained)+s.Count("2.product", contained) > 0 {
			t.Error("the bundle is still there, or still named by a component")
		}
	})

	t.Run("moving a category corrects every path below it", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		under := func(path string) string { return fmt.Sprintf(`{"term":{"path.10502.tree":%q}}`, path) }
		below := s.Count("1.product", under("/7/8"))
		s.Change("UPDATE catgrprel SET catgroup_id_parent = 16 WHERE catgroup_id_child = 8" + e2e.CategoryRow(8, "U"))

		moved := strings.Trim(s.Field("1.category", "1--1-10502-16", "path"), `"`) + "/8"
		if before, after := s.Count("1.product", under("/7/8")), s.Count("1.product", under(moved)); below == 0 || before != 0 || after != below {
			t.Errorf("of %d documents, %d are under /7/8 and %d under %s", below, before, after, moved)
		}
		for _, entry := range []string{"10016", "10001"} {
			s.Expect("1.product", "1--1-10502-"+entry, "path.10502", `["/5/32","`+moved+`/11"]`)
		}
		if !slices.ContainsFunc(s.Events(index.Category, event.Live, since), func(e event.Event) bool {
			return e.Action == event.Next && slices.Contains(e.IDs, 11)
		}) {
			t.Error(`no "next" message names the level below`)
		}
		s.Must("verify")
	})
}
