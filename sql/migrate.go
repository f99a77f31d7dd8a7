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

// Migrate brings the tidelta schema up to date. It also stores the event format's version and, in a new installation, the env.
func (db *DB) Migrate(ctx context.Context, env string) error { return db.migrate(ctx, env, false) }

// MigrateAsOwner is like Migrate, but for use when logged in as a DBA. It switches roles, so that tidelta's role owns the new tables.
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
	defer conn.Conn().Close(ctx) // the migrator resets the session's settings, so the connection cannot be reused
	exec := func(name string, args ...any) error {
		_, err := conn.Exec(ctx, query(name).Text, args...)
		return Describe(name, err)
	}
	err = exec("migrate/create_schema")
	if err == nil && asOwner {
		err = exec("migrate/become_owner")
	}
	if err != nil {
		return err
	}
	migrator, err := migrate.NewMigrator(ctx, conn.Conn(), "tidelta.schema_version")
	if err != nil {
		return Describe("migrate", err)
	}
	if err := exec("migrate/key_version_table"); err != nil {
		return err
	}
	files, _ := fs.Sub(migrationFiles, "migrations") // fails only for a bad name
	if err := migrator.LoadMigrations(files); err != nil {
		return err
	}
	if err := migrator.Migrate(ctx); errors.As(err, new(migrate.BadVersionError)) {
		return ErrNewerSchema
	} else if err != nil {
		return Describe("migrate", err)
	}
	return exec("migrate/record", env, event.Format)
}

// SchemaVersion returns the tidelta schema's version after Migrate.
func SchemaVersion() int {
	files, _ := migrationFiles.ReadDir("migrations") // an embedded folder is always readable
	return len(files)
}
