package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// oldestPostgreSQL is the first with CREATE OR REPLACE TRIGGER and idle_session_timeout.
const oldestPostgreSQL = 14

// examineDatabase reports whether the Commerce tables can be read.
func (d Doctor) examineDatabase(ctx context.Context, n *notes) bool {
	server, err := shop.ReadServer(ctx, d.DB)
	switch {
	case sql.IsDataError(err):
		n.add(Blocks, err.Error(), "set TIDELTA_DATABASE_TIMEZONE to a zone that PostgreSQL knows, such as Europe/Paris")
		return false
	case err != nil:
		n.add(Blocks, err.Error(), "start the database, or correct its address, role or password")
		return false
	case server.Major < oldestPostgreSQL:
		n.add(Blocks, "PostgreSQL "+server.Version+" is too old", fmt.Sprintf("upgrade to %d or later", oldestPostgreSQL))
		return false
	}
	n.ok("PostgreSQL %s, as %s", server.Version, server.Role)
	if server.ReadOnly {
		n.add(Blocks, "the connection is read-only, which serves only `export` and other commands that read", "connect to the primary, with a role whose default_transaction_read_only is off")
	}

	if err := d.DB.RequireZone(ctx); errors.Is(err, sql.ErrTimeZone) {
		n.add(Blocks, err.Error(), "set TIDELTA_DATABASE_TIMEZONE")
	}

	schema, err := shop.ReadSchema(ctx, d.DB)
	if err == nil {
		checkTables(n, server, schema)
		err = errors.Join(d.checkRights(ctx, n, schema), d.checkIndexes(ctx, n, schema), d.checkUnindexed(ctx, n))
	}
	if err != nil {
		n.add(Blocks, err.Error(), "mend this, and run doctor again")
		return false
	}
	if _, err := state.ReadInstallation(ctx, d.DB, d.Env); retry.IsFatal(err) {
		n.add(Blocks, err.Error(), "use the TIDELTA_ENV and the version of tidelta that this database was set up with")
	}
	if schema.Err() != nil {
		n.add(Warning, "the data and the custom fields were not examined", "run doctor again when the tables can be read")
		return false
	}
	return true
}

func checkTables(n *notes, server shop.Server, schema *shop.Schema) {
	tables, most := schema.MissingTables()
	missing := "missing tables: " + strings.ToUpper(some(tables, int64(len(tables))))
	switch {
	case most && len(server.CommerceSchemas) > 0:
		name := server.CommerceSchemas[0]
		n.add(Blocks, "the role does not see the Commerce tables, which are in the schema "+strings.Join(server.CommerceSchemas, " or "),
			"set TIDELTA_DATABASE_SCHEMA="+name+", and make sure that the role may use it:", "GRANT USAGE ON SCHEMA "+name+" TO "+server.Role+";")
	case most:
		n.add(Blocks, missing, "point TIDELTA_DATABASE_URL at the Commerce database")
	case len(tables) > 0:
		n.add(Blocks, missing, "create them as testdata/schema.sql in tidelta's source has them; they may stay empty")
	}
	faults := schema.Faults()
	for _, fault := range faults {
		n.add(Blocks, fault.Text, fault.Advice)
	}
	if len(tables)+len(faults) == 0 {
		n.ok("every table and column that is needed is there")
	}
}

func (d Doctor) checkRights(ctx context.Context, n *notes, schema *shop.Schema) error {
	grants, err := shop.MissingGrants(ctx, d.DB, schema, d.Deltas == "own")
	if needed := slices.Concat(grants.ToRead, grants.ToFollow); len(needed) > 0 {
		n.add(Blocks, "the role lacks rights", "have a DBA run:", needed...)
	}
	_, noShop := schema.MissingTables()
	if _, empty := schema.OptionalParts(); len(empty) > 0 && !noShop {
		n.add(Warning, "these are absent or not granted, and count as empty: "+strings.Join(empty, ", "),
			"if the shop uses them, let the role read them; the indexes are then rebuilt", grants.Optional...)
	}
	return err
}

func (d Doctor) checkIndexes(ctx context.Context, n *notes, schema *shop.Schema) error {
	indexes, err := shop.MissingIndexes(ctx, d.DB, schema)
	if len(indexes) > 0 {
		n.add(Warning, "without these indexes each change costs the scan of a table", "have a DBA run:", indexes...)
	}
	return err
}

// checkUnindexed looks for the features of Commerce that documents know nothing of.
func (d Doctor) checkUnindexed(ctx context.Context, n *notes) error {
	for _, feature := range []struct{ table, name, advice string }{
		{"attribute", "classic attributes", "move them to the attribute dictionary, or add them as custom fields"},
		{"cmworkspce", "workspaces", "the index holds approved content only, so a preview does not show a workspace's changes"},
		{"pagelayout", "page layouts", "have the storefront ask Commerce for them"},
		{"external_content", "external content", "add what shoppers should find as custom fields"},
	} {
		switch used, err := shop.HasRows(ctx, d.DB, feature.table); {
		case errors.Is(err, shop.ErrUnreadable):
			n.add(Warning, fmt.Sprintf("tidelta does not index %s, and cannot read %s to see whether the shop has any", feature.name, strings.ToUpper(feature.table)), feature.advice)
		case err != nil:
			return err
		case used:
			n.add(Warning, fmt.Sprintf("the shop has %s (%s), which tidelta does not index", feature.name, strings.ToUpper(feature.table)), feature.advice)
		}
	}
	return nil
}
