// Package testbed gives each test its own database, topics and indexes, on the servers that `scripts/services up` starts.
package testbed

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/retry"
)

// root returns the folder that contains go.mod. It searches upwards from the package's folder, where a test runs.
var root = sync.OnceValue(func() string {
	for folder, _ := os.Getwd(); ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil || folder == filepath.Dir(folder) {
			return folder
		}
	}
})

// Path turns a path relative to the repository's root into an absolute path.
func Path(elements ...string) string { return filepath.Join(append([]string{root()}, elements...)...) }

// Sample is the path of our own sample catalog.
func Sample() string { return Path("testdata", "sample.sql") }

// Luma returns the path of the SQL file with the Luma demo catalog. That is third-party data and not in the repository, so the
// test is skipped unless the file is in ../shared.
func Luma(t testing.TB) string {
	t.Helper()
	path := Path("..", "shared", "catalogs", "luma", "luma.sql")
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the Luma catalog is not here: %v", err)
	}
	return path
}

// Database is a Commerce database that is dropped when the test ends. The test writes to it as a shop would.
type Database struct {
	Name string // a lower-case word, so the name is also valid as TIDELTA_ENV
	URL  string
	Conn *pgx.Conn

	t testing.TB
}

// NewDatabase creates all the Commerce tables and loads the given SQL files.
func NewDatabase(t testing.TB, files ...string) *Database {
	t.Helper()
	return NewBaseDatabase(t, append([]string{Path("testdata", "schema-more.sql")}, files...)...)
}

// NewBaseDatabase is NewDatabase without the optional tables and columns.
func NewBaseDatabase(t testing.TB, files ...string) *Database {
	t.Helper()
	d := NewEmptyDatabase(t)
	for _, file := range append([]string{Path("testdata", "schema.sql")}, files...) {
		d.Load(file)
	}
	return d
}

// NewEmptyDatabase creates a database with no tables, as needed for a new mirror.
func NewEmptyDatabase(t testing.TB) *Database {
	t.Helper()
	serverURL := Setting(t, "TIDELTA_DATABASE_URL")
	address, err := url.Parse(serverURL)
	Must(t, err)
	name := "t" + strings.ToLower(rand.Text()[:10])
	address.Path = name

	admin := Connect(t, serverURL)
	_, err = admin.Exec(t.Context(), "CREATE DATABASE "+name)
	Must(t, err)
	t.Cleanup(func() {
		if _, err := admin.Exec(context.Background(), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			t.Logf("database %s is left behind: %v", name, err)
		}
	})

	d := &Database{Name: name, URL: address.String(), t: t}
	d.Conn = Connect(t, d.URL)
	return d
}

// In returns a copy of the database handle that reports failures to a subtest.
func (d *Database) In(t testing.TB) *Database {
	copied := *d
	copied.t = t
	return &copied
}

// Connect opens a connection that is closed when the test ends.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

var copyBlock = regexp.MustCompile(`(?ms)^(COPY [^\n]* FROM stdin);\n(.*?)^\\\.$`)

// Load runs a SQL file, which may contain the COPY blocks that pg_dump writes.
func (d *Database) Load(file string) {
	d.t.Helper()
	content, err := os.ReadFile(file)
	Must(d.t, err)
	Must(d.t, RunScript(d.t.Context(), d.Conn, string(content)))
}

// RunScript runs SQL text, which may contain the COPY blocks that pg_dump writes.
func RunScript(ctx context.Context, conn *pgx.Conn, script string) error {
	done := 0
	for _, at := range copyBlock.FindAllStringSubmatchIndex(script, -1) {
		if _, err := conn.Exec(ctx, script[done:at[0]]); err != nil {
			return err
		}
		if _, err := conn.PgConn().CopyFrom(ctx, strings.NewReader(script[at[4]:at[5]]), script[at[2]:at[3]]); err != nil {
			return err
		}
		done = at[1]
	}
	_, err := conn.Exec(ctx, script[done:])
	return err
}

// Exec runs SQL on the connection that plays the shop. Without args, the SQL may have several statements, which commit together.
func (d *Database) Exec(sql string, args ...any) {
	d.t.Helper()
	_, err := d.Conn.Exec(d.t.Context(), sql, args...)
	Must(d.t, err)
}

// Role creates a role, runs the SQL in grants, and returns a database URL for the role. In grants, %[1]s is the role's name.
func (d *Database) Role(grants string) string {
	d.t.Helper()
	name := "r" + strings.ToLower(rand.Text()[:10])
	d.Exec("CREATE ROLE " + name + " LOGIN;" + fmt.Sprintf(grants, name))
	d.t.Cleanup(func() {
		if _, err := d.Conn.Exec(context.Background(), "DROP OWNED BY "+name+" CASCADE; DROP ROLE "+name); err != nil {
			d.t.Logf("role %s is left behind: %v", name, err)
		}
	})
	address, err := url.Parse(d.URL)
	Must(d.t, err)
	address.User = url.User(name)
	return address.String()
}

// Int returns the one number that a query selects.
func (d *Database) Int(sql string, args ...any) int {
	d.t.Helper()
	var number int
	Must(d.t, d.Conn.QueryRow(d.t.Context(), sql, args...).Scan(&number))
	return number
}

// AwaitCounts waits until this connection's writes appear in PostgreSQL's table statistics, which the sweep reads.
func (d *Database) AwaitCounts() {
	d.t.Helper()
	const uncounted = "SELECT count(*) FROM pg_stat_xact_user_tables WHERE schemaname = 'public' AND n_tup_ins + n_tup_upd + n_tup_del > 0"
	Must(d.t, retry.Poll(d.t.Context(), 100*time.Millisecond, func() (bool, error) { return d.Int(uncounted) == 0, nil }))
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
