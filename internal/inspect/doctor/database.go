package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/retry"
	"tidelta/internal/words"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// oldestPostgreSQL is the first major version with CREATE OR REPLACE TRIGGER and idle_session_timeout.
const oldestPostgreSQL = 14

// examineDatabase reports whether the Commerce tables can be read.
func (e *exam) examineDatabase(ctx context.Context) bool {
	server, err := shop.ReadServer(ctx, e.DB)
	switch {
	case sql.IsDataError(err):
		e.add(Blocks, err.Error(), "set TIDELTA_DATABASE_TIMEZONE to a zone that PostgreSQL knows, such as Europe/Paris")
		return false
	case err != nil:
		e.add(Blocks, err.Error(), "start the database, or correct its address, role or password")
		return false
	case server.Major < oldestPostgreSQL:
		e.add(Blocks, "PostgreSQL "+server.Version+" is too old", fmt.Sprintf("upgrade to %d or later", oldestPostgreSQL))
		return false
	}
	e.ok("PostgreSQL %s, as %s", server.Version, server.Role)
	if server.ReadOnly {
		e.add(Blocks, "the connection is read-only, which serves only `export` and other commands that read", "connect to the primary, with a role whose default_transaction_read_only is off")
	}

	if err := e.DB.RequireZone(ctx); errors.Is(err, sql.ErrTimeZone) {
		e.add(Blocks, err.Error(), "set TIDELTA_DATABASE_TIMEZONE")
	}

	schema, err := shop.ReadSchema(ctx, e.DB)
	if err == nil {
		e.checkTables(server, schema)
		err = errors.Join(e.checkRights(ctx, schema), e.checkIndexes(ctx, schema), e.checkUnsupportedFeatures(ctx))
	}
	if err != nil {
		e.add(Blocks, err.Error(), mendAndRerun)
		return false
	}
	if _, err := state.ReadInstallation(ctx, e.DB, e.Env); retry.IsFatal(err) {
		e.add(Blocks, err.Error(), "use the TIDELTA_ENV and the version of tidelta that this database was set up with")
	}
	if schema.Err() != nil {
		e.add(Warning, "the data and the custom fields were not examined", "run doctor again when the tables can be read")
		return false
	}
	return true
}

func (e *exam) checkTables(server shop.Server, schema *shop.Schema) {
	tables, mostMissing := schema.MissingTables()
	missing := "missing tables: " + strings.ToUpper(words.FirstFew(tables, namesPerFinding))
	switch {
	case mostMissing && len(server.CommerceSchemas) > 0:
		name := server.CommerceSchemas[0]
		e.add(Blocks, "the role does not see the Commerce tables, which are in the schema "+strings.Join(server.CommerceSchemas, " or "),
			"set TIDELTA_DATABASE_SCHEMA="+name+", and make sure that the role may use it:", "GRANT USAGE ON SCHEMA "+name+" TO "+server.Role+";")
	case mostMissing:
		e.add(Blocks, missing, "point TIDELTA_DATABASE_URL at the Commerce database")
	case len(tables) > 0:
		e.add(Blocks, missing, "create them as testdata/schema.sql in tidelta's source has them; they may stay empty")
	}
	faults := schema.Faults()
	for _, fault := range faults {
		e.add(Blocks, fault.Text, fault.Advice)
	}
	if len(tables)+len(faults) == 0 {
		e.ok("every table and column that is needed is there")
	}
}

func (e *exam) checkRights(ctx context.Context, schema *shop.Schema) error {
	grants, err := shop.MissingGrants(ctx, e.DB, schema, e.Deltas == "own")
	if needed := slices.Concat(grants.ToRead, grants.ToFollow); len(needed) > 0 {
		e.add(Blocks, "the role lacks rights", "have a DBA run:", needed...)
	}
	_, noShop := schema.MissingTables()
	if _, empty := schema.OptionalParts(); len(empty) > 0 && !noShop {
		e.add(Warning, "these are absent or not granted, and count as empty: "+strings.Join(empty, ", "),
			"if the shop uses them, let the role read them; the indexes are then rebuilt", grants.Optional...)
	}
	return err
}

func (e *exam) checkIndexes(ctx context.Context, schema *shop.Schema) error {
	indexes, err := shop.MissingIndexes(ctx, e.DB, schema)
	if len(indexes) > 0 {
		e.add(Warning, "without these indexes each change costs the scan of a table", "have a DBA run:", indexes...)
	}
	return err
}

func (e *exam) checkUnsupportedFeatures(ctx context.Context) error {
	for _, feature := range []struct{ table, name, advice string }{
		{"attribute", "classic attributes", "move them to the attribute dictionary, or add them as custom fields"},
		{"cmworkspce", "workspaces", "the index holds approved content only, so a preview does not show a workspace's changes"},
		{"pagelayout", "page layouts", "have the storefront ask Commerce for them"},
		{"external_content", "external content", "add what shoppers should find as custom fields"},
	} {
		table := strings.ToUpper(feature.table)
		switch used, err := shop.HasRows(ctx, e.DB, feature.table); {
		case errors.Is(err, shop.ErrUnreadable):
			e.add(Warning, fmt.Sprintf("tidelta does not index %s, and cannot read %s to see whether the shop has any", feature.name, table), feature.advice)
		case err != nil:
			return err
		case used:
			e.add(Warning, fmt.Sprintf("the shop has %s (%s), which tidelta does not index", feature.name, table), feature.advice)
		}
	}
	return nil
}

// checkCapture reports nothing if no triggers are installed, since capture is optional.
func (e *exam) checkCapture(ctx context.Context) {
	state, err := changes.Capture{DB: e.DB, Custom: e.Custom}.State(ctx)
	switch problem, advice, _ := strings.Cut(state.Problem(), ": "); {
	case err != nil:
		e.add(Warning, err.Error(), mendAndRerun)
	case problem != "":
		e.add(Warning, problem, advice)
	case state == changes.CaptureOn:
		e.ok("capture is on")
	}
}
