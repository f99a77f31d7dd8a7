package edits

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Passing is a temporary state of the shop: the SQL in There makes a change, and the SQL in Back undoes the change.
// Delta rows make tidelta index the temporary state. The SQL in Back writes no delta row and fires no capture trigger.
type Passing struct {
	Description string
	There, Back string
}

// Hidden commits p.There, calls the function `meanwhile`, and then commits p.Back. The sweep does not notice the state in
// between, because COMMIT AND CHAIN keeps the writes out of PostgreSQL's statistics until the second commit.
func (p Passing) Hidden(ctx context.Context, url string, meanwhile func()) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "BEGIN;"+p.There+"; COMMIT AND CHAIN"); err != nil {
		return err
	}
	meanwhile()
	_, err = conn.Exec(ctx, p.Back+"; COMMIT")
	return err
}

const (
	unseen    = "SET LOCAL session_replication_role = replica;\n"
	reportAll = `;
		INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry ON CONFLICT DO NOTHING;
		INSERT INTO ti_delta_catgroup SELECT 10001, catgroup_id, 'U' FROM catgroup ON CONFLICT DO NOTHING`
)

var emptyStock, reloadStock = reload("inventory")

// StockReload empties INVENTORY and then loads the same rows again. It writes no delta row, so the test itself must make tidelta
// build documents while the table is empty.
var StockReload = Passing{Description: "a repair reads the stock between its delete and its reload", There: emptyStock, Back: reloadStock}

func reload(table string) (empty, load string) {
	return unseen + "CREATE TABLE aside_" + table + " AS TABLE " + table + "; DELETE FROM " + table,
		unseen + "INSERT INTO " + table + " SELECT * FROM aside_" + table + " WHERE catentry_id IN (SELECT catentry_id FROM catentry) " +
			"ON CONFLICT DO NOTHING; DROP TABLE aside_" + table
}

var emptyAssignments, reloadAssignments = reload("catentryattr")

// Passings lists the temporary changes that tests can make. Their SQL never fails, whichever random edits run before or during
// them. Only one may be in progress at a time.
var Passings = []Passing{
	{
		Description: "prices are divided by 100 and restored",
		There: unseen + `CREATE TABLE aside_prices AS TABLE offerprice;
			UPDATE offerprice SET price = price / 100 WHERE price >= 1` + reportAll,
		Back: unseen + `UPDATE offerprice SET price = aside.price FROM aside_prices aside
			WHERE (aside.offer_id, aside.currency) = (offerprice.offer_id, offerprice.currency); DROP TABLE aside_prices`,
	},
	{
		// This SQL gives no offers to the many filler entries of Ballast. If it did, undoing it would remove most of the store's
		// prices, and trip the brake.
		Description: "offers come and go",
		There: unseen + `INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, precedence)
				SELECT -catentry_id, tradeposcn_id, catentry_id, 1000 FROM catentry, tradeposcn WHERE tradeposcn_id = 1 AND catentry_id BETWEEN 1 AND 950000
				ON CONFLICT DO NOTHING;
			INSERT INTO offerprice (offer_id, currency, price) SELECT offer_id, 'USD', 7.77 FROM offer WHERE precedence = 1000 ON CONFLICT DO NOTHING` + reportAll,
		Back: unseen + "DELETE FROM offerprice WHERE offer_id < 0; DELETE FROM offer WHERE offer_id < 0",
	},
	{Description: "the stock is emptied and loaded again", There: emptyStock + reportAll, Back: reloadStock},
	{
		// The sweep notices the new names while CATENTRYATTR, which assigns attributes to entries, is still empty.
		// So at that time tidelta finds no entries to update.
		Description: "attributes are renamed while their assignments are loaded again",
		There:       emptyAssignments + "; UPDATE attrdesc SET name = left(txid_current() || name, 100)",
		Back:        reloadAssignments,
	},
}

// Ballast is SQL that adds filler entries, so that each store is large enough for the brake to apply. Their ids are high, so
// that the random edits do not pick them.
const Ballast = `INSERT INTO catgroup (catgroup_id, identifier) VALUES (950000, 'Ballast');
	INSERT INTO cattogrp (catalog_id, catgroup_id) VALUES (10001, 950000);
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'BALLAST-' || id FROM generate_series(950001, 950110) id;
	INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT id, -1, 'Ballast', 1 FROM generate_series(950001, 950110) id;
	INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 950000, id FROM generate_series(950001, 950110) id`

const reportBallast = `WHERE catentry_id BETWEEN 950001 AND 950110;
	INSERT INTO ti_delta_catentry SELECT 10001, id, 'U' FROM generate_series(950001, 950110) id ON CONFLICT DO NOTHING`

// BadLoad is SQL that hides the filler entries added by Ballast, which must trip the brake. MendLoad shows them again.
const (
	BadLoad  = "UPDATE catentdesc SET published = 0 " + reportBallast
	MendLoad = "UPDATE catentdesc SET published = 1 " + reportBallast
)
