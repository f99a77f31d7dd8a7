package console

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tidelta/internal/testing/e2e"
)

// whyNot asks the console why a product is not in the shopper's results, and waits until the answer contains every given text.
func (p tab) whyNot(product string, texts ...string) {
	p.t.Helper()
	p.shows("#absence")
	eval[bool](p, `document.querySelector("#missing").select(), document.querySelector("#missing").focus(), true`)
	p.do(chromedp.KeyEvent(product + kb.Enter))
	p.shows("#absence .answers", texts...)
}

func (b *bench) testShopper() {
	b.run("a shopper browses a store in a language and a catalog", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.open("")
		p.pressText("header nav a", "Shopper")
		p.shows("#listing .categories", "Seasons")
		p.lacks("#listing .categories", "Gifts")
		p.fits("shop-front")
		p.choose("[name=catalogId]", "All gear")
		p.choose("[name=langId]", "German")
		p.pressText("#listing .categories a", "Camping")
		p.shows("#listing .products li", "Firstzelt", "from 249.00 USD", "list 319.00 USD")
		p.pressText("#listing .categories a", "Küche")
		p.shows("#listing-title", "4 products")
		p.shows("#listing .trail", "Camping", "Küche")
		p.whyNot("ridge tent", "Not here", "It is not in the category “Küche”")

		p.choose("[name=storeId]", "FernwickOutlet")
		p.enter("jacket" + kb.Enter)
		p.shows("#listing .products li", "Storm jacket (sale)", "115.00 EUR")
	})

	b.run("a contract gives its own range and prices, and is named when it leaves a product out", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.open("shop&storeId=1&catalogId=10001&categoryId=1")
		p.shows("#listing .products li", "Poncho", "45.00 USD")
		p.choose("[name=contractId]", "Guides")
		p.shows("#listing .products li", "Poncho", "40.50 USD")
		p.shows("#terms", "catalog filter “Guides”")
		p.whyNot("Trail socks", "Not here", "This contract leaves it out", "excludes the category “Socks”")
		p.fits("shop-contract")

		p.open("shop&storeId=1&catalogId=10001&contractId=33&searchTerm=mug")
		p.whyNot("MUG-RUST", "Not here", "This contract leaves it out")
		p.whyNot("MUG-MOSS", "It is here")
	})

	b.run("from a search, it says why a product is not there", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.open("shop&storeId=1&catalogId=10001")
		p.enter("storm" + kb.Enter)
		p.shows("#listing-title", "1 product for “storm”")
		p.whyNot("jacket", "It is here", "number 1 of 1")
		p.whyNot("JACKET-MOSS-S", "It is here", "its product's is here")
		p.whyNot("JACKET-RUST-L", "Not here", "It is not published")
		p.whyNot("Storm lantern", "Not here", "It belongs to “FernwickOutlet”")
		p.whyNot("poncho", "Not here", "“storm” is not in its name")
		p.whyNot("Snow shoes", "Not here", "no category of the catalog “All gear”")
		p.whyNot("nothing", "No entry was found")

		p.open("shop&storeId=1&catalogId=10001&categoryId=1")
		p.shows("#listing-title", "3 products")
		p.pressText(".facet button", "Rust")
		p.shows("#listing-title", "1 product")
		p.shows(".facet [aria-pressed=true]", "Rust")
		p.whyNot("poncho", "Not here", "does not come in the chosen Color, “Rust”")
		p.fits("shop-why")
		p.open("shop&storeId=1&catalogId=10001&categoryId=4")
		p.shows("#listing .products", "Camp kettle")
		p.fits("shop-listing")
	})
}
