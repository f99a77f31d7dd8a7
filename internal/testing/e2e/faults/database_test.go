package faults

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/search"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/e2e/links"
	"tidelta/internal/testing/testbed"
)

func TestDatabaseThatIsNotWhatItWas(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop, instance := e2e.Indexed(t, testbed.Sample())

	t.Run("another database is refused before any write", func(t *testing.T) {
		s, other := shop.In(t), testbed.NewDatabase(t, testbed.Sample())
		before := s.Aliases()
		s.With("TIDELTA_DATABASE_URL", other.URL, "TIDELTA_LISTEN", e2e.FreeAddress(t)).Fails(1, "another database", "run")
		if other.Int("SELECT count(*) FROM pg_namespace WHERE nspname = 'tidelta'") > 0 || !maps.Equal(before, s.Aliases()) {
			t.Error("it wrote to the database, or moved an alias")
		}
	})

	t.Run("a restored backup is followed, and later writes win", func(t *testing.T) {
		s := shop.In(t)
		instance.Stop()
		backup, server := s.Name+"_backup", testbed.Connect(t, testbed.Setting(t, "TIDELTA_DATABASE_URL"))
		copyDatabase := func(from, to string) {
			_ = shop.Conn.Close(t.Context()) // PostgreSQL cannot copy a database that has sessions
			for _, statement := range []string{"DROP DATABASE IF EXISTS " + to + " WITH (FORCE)", "CREATE DATABASE " + to + " TEMPLATE " + from} {
				_, err := server.Exec(t.Context(), statement)
				testbed.Must(t, err)
			}
		}
		copyDatabase(s.Name, backup)
		defer func() { _, _ = server.Exec(context.Background(), "DROP DATABASE "+backup) }()
		s.Conn = testbed.Connect(t, s.URL)
		s.Start()
		s.Change(rename(compass, "After the backup") + "DELETE FROM catentry WHERE catentry_id = 420" + e2e.EntryRow(stove, "D"))
		// Each rebuild also replaces the shared "store" index. After two, the "store" index that the backup refers to is deleted.
		// Store 1's own indexes are kept.
		s.Must("rebuild", "--store", "2")
		s.Must("rebuild", "--store", "2")
		s.Wait()

		copyDatabase(backup, s.Name) // restore the backup while the instance runs
		s.Conn = testbed.Connect(t, s.URL)
		s.Wait()
		s.ExpectModel()
		s.Change(rename(compass, "After the restore"))
		expectName(t, s, compass, "After the restore")
	})

	t.Run("a newer schema stops an instance, running or starting", func(t *testing.T) {
		s := shop.In(t)
		s.Conn = testbed.Connect(t, s.URL)
		running := s.Start()
		awaitReady(t, running)
		s.Exec("UPDATE tidelta.schema_version SET version = version + 1")
		expectUpgrade(t, running)
		expectUpgrade(t, s.Start())
	})
}

func TestRestoreIsNoticedBeforeARunWhileInspectionsFail(t *testing.T) {
	t.Parallel()
	s, instance := e2e.Indexed(t, testbed.Sample())
	instance.Stop()
	// Set the database's stamp below the engine's copy, so that the database looks restored from a backup.
	// Also make tidelta's periodic inspection fail: it writes to tidelta.topic, where the CHECK constraint rejects every row.
	s.Exec("UPDATE tidelta.installation SET stamp = 0; DELETE FROM tidelta.topic; ALTER TABLE tidelta.topic ADD CHECK (false)")
	s.Start()
	s.Must("rebuild", "--store", "2") // this also replaces the "store" index, which has the engine's copy of the stamp
	if s.Int("SELECT count(*) FROM tidelta.target WHERE store_id = 1 AND stale_reason LIKE '%restored%'") == 0 {
		t.Error("store 1 is not due for a rebuild, and the sign of the restore is gone")
	}
}

func TestStampThatAnotherInstanceRaisesIsNotTakenForARestore(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	proxy := s.ProxyEngine()
	s.Start()
	s.Wait()
	// To detect a restore, tidelta reads the stamp from the database, and then the stamp's copy from an index mapping.
	// Stall the second read, and raise both values meanwhile, as another instance would.
	mapping := "/" + s.Aliases()["store"] + "/_mapping"
	reached, release := proxy.Stall(func(r *http.Request, _ []byte) bool { return r.Method == http.MethodGet && r.URL.Path == mapping })
	e2e.Eventually(t, "the supervisor asks for the copy of the stamp", reached)
	var indexes map[string]struct {
		Mappings struct {
			Meta search.Meta `json:"_meta"`
		}
	}
	s.MustEngine(http.MethodGet, mapping, "", &indexes)
	raised := indexes[s.Aliases()["store"]].Mappings
	raised.Meta.Ticket = int64(s.Int("UPDATE tidelta.installation SET stamp = stamp + 1 RETURNING stamp"))
	body, err := json.Marshal(raised)
	testbed.Must(t, err)
	s.MustEngine(http.MethodPut, mapping, string(body), nil)
	release()
	s.Wait()
	if runs := s.Int("SELECT count(*) FROM tidelta.run"); runs != 1 {
		t.Errorf("there have been %d runs, want only the first build", runs)
	}
}

func TestPasswordInAURLIsShownNowhere(t *testing.T) {
	t.Parallel()
	const secret = "Hunter2Secret"
	shop := e2e.NewShop(t, testbed.Sample())
	withSecret := func(address, host string) string {
		parsed, err := url.Parse(address)
		testbed.Must(t, err)
		parsed.User = url.UserPassword(cmp.Or(parsed.User.Username(), "indexer"), secret)
		parsed.Host = host
		return parsed.String()
	}
	ways := links.New(t, shop, testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	database, engine := withSecret(shop.URL, ways.Database.Address()), withSecret("http://engine", ways.Engine.Address())
	shop.Set("TIDELTA_DATABASE_URL", database, "TIDELTA_SEARCH_URL", engine)
	var shown []string
	show := func(s *e2e.Shop, args ...string) {
		result := s.Run(args...)
		shown = append(shown, result.Stdout, result.Stderr)
	}

	instance := shop.Start("--roles", "api")
	awaitReady(t, instance)
	for word, link := range map[string]*links.Link{"search engine": ways.Engine, "database": ways.Database} {
		link.Cut()
		awaitNotReady(t, instance, word)
		show(shop, "status")
		for _, path := range []string{"/readyz", "/metrics", "/"} {
			_, page := get(instance, path)
			shown = append(shown, page)
		}
		link.Mend()
	}
	show(shop, "run", "--help")
	for _, spoilt := range []string{secret + "%zz", secret + "/x", secret + " x", secret + "#x"} {
		show(shop.With("TIDELTA_DATABASE_URL", strings.Replace(database, secret, spoilt, 1)), "status")
		show(shop.With("TIDELTA_SEARCH_URL", strings.Replace(engine, secret, spoilt, 1)), "status")
	}
	// These malformed URLs still parse, with part of the password taken as the host, the port or the database.
	for _, misread := range [][2]string{
		{"TIDELTA_DATABASE_URL", strings.Replace(database, secret, "x@"+secret, 1)},
		{"TIDELTA_DATABASE_URL", "postgres://" + ways.Database.Address() + "/" + secret + "@db/mall"},
		{"TIDELTA_SEARCH_URL", "http://" + ways.Engine.Address() + "/" + secret + "@engine"},
	} {
		shown = append(shown, shop.With(misread[:]...).Fails(2, "password", "status").Stderr)
	}
	for _, text := range append(shown, instance.Log()) {
		if strings.Contains(text, secret) {
			t.Errorf("the password is in %.600q", text)
		}
	}
}
