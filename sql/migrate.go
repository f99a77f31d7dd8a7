package sql

import (
	"context"
	"embed"
	"errors"
	"io/fs"

	"github.com/jackc/tern/v2/migrate"

	"tidelta/internal/event"
	"tidelta/internal/retry"
)

//go:embed migrations
var migrationFiles embed.FS

// ErrNewerSchema means that a newer tidelta has migrated the database.
var ErrNewerSchema = retry.Fatal(errors.New("the tidelta schema was written by a newer tidelta: upgrade this binary"))

// Migrate brings the tidelta schema up to date, and records the env if it is new and the format of our events.
func (db *DB) Migrate(ctx context.Context, env string) error { return db.migrate(ctx, env, false) }

// MigrateAsOwner is Migrate for a command that a DBA may run. What it makes belongs to tidelta's own role.
func (db *DB) MigrateAsOwner(ctx context.Context, env string) error {
	return db.migrate(ctx, env, true)
}

func (db *DB) migrate(ctx context.Context, env string, asOwner bool) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	conn, err := db.pool.Acquire(ctx)
	if err != nil {
		return Describe("migrate", err)
	}
	defer conn.Release()
	defer conn.Conn().Close(ctx) // the migrator resets the session, and with it our schema, zone and time-outs
	if _, err := conn.Exec(ctx, query("migrate/create_schema").Text); err != nil {
		return Describe("migrate/create_schema", err)
	}
	if asOwner {
		if _, err := conn.Exec(ctx, query("migrate/become_owner").Text); err != nil {
			return Describe("migrate/become_owner", err)
		}
	}
	migrator, err := migrate.NewMigrator(ctx, conn.Conn(), "tidelta.schema_version")
	if err != nil {
		return Describe("migrate", err)
	}
	if _, err := conn.Exec(ctx, query("migrate/key_version_table").Text); err != nil {
		return Describe("migrate/key_version_table", err)
	}
	files, _ := fs.Sub(migrationFiles, "migrations") // fails only for a bad name
	if err := migrator.LoadMigrations(files); err != nil {
		return err
	}
	var badVersion migrate.BadVersionError
	if err := migrator.Migrate(ctx); errors.As(err, &badVersion) {
		return ErrNewerSchema
	} else if err != nil {
		return Describe("migrate", err)
	}
	_, err = conn.Exec(ctx, query("migrate/record").Text, env, event.Format)
	return Describe("migrate/record", err)
}

// SchemaVersion is the version that Migrate leads to.
func SchemaVersion() int {
	files, _ := migrationFiles.ReadDir("migrations") // embedded
	return len(files)
}
