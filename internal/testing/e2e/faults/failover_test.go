package faults

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func TestNobodyLeadsFromAReadOnlyDatabase(t *testing.T) {
	server := e2e.NewServer(t, "postgres")
	server.Start()
	sharedURL := testbed.Setting(t, "TIDELTA_DATABASE_URL")
	t.Setenv("TIDELTA_DATABASE_URL", "postgres://postgres@"+server.DatabaseAddress()+"/tidelta?sslmode=disable")
	shop, instance := e2e.Indexed(t, testbed.Sample())
	const locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = 3"
	const sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tidelta' AND backend_start < $1"
	expectShunned := func(t *testing.T, s *e2e.Shop) {
		t.Helper()
		var before time.Time
		testbed.Must(t, s.Conn.QueryRow(t.Context(), "SELECT now()").Scan(&before))
		awaitNotReady(t, instance, "read-only")
		e2e.Eventually(t, "its sessions and its lock are gone", func() bool { return s.Int(sessions, before)+s.Int(locks) == 0 })
		awaitNotReady(t, instance, "must lead to the primary")
	}
	expectRecovery := func(t *testing.T, s *e2e.Shop) {
		t.Helper()
		s.Change(renameAll)
		s.ExpectModel()
		awaitReady(t, instance)
	}

	t.Run("a server that turns read-only under open sessions", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("SET default_transaction_read_only = off")
		s.Exec("ALTER SYSTEM SET default_transaction_read_only = on")
		s.Exec("SELECT pg_reload_conf()")
		expectShunned(t, s)
		s.Exec("ALTER SYSTEM RESET default_transaction_read_only")
		s.Exec("SELECT pg_reload_conf()")
		expectRecovery(t, s)
	})

	t.Run("a database that is read-only for new sessions alone", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("ALTER DATABASE " + s.Name + " SET default_transaction_read_only = on")
		e2e.Eventually(t, "it has had to connect anew", func() bool {
			s.Exec("SELECT pg_terminate_backend(min(pid)) FROM pg_stat_activity WHERE application_name = 'tidelta'")
			_, reasons := get(instance, "/readyz")
			return strings.Contains(reasons, "read-only")
		})
		expectShunned(t, s)
		s.Must("explain", "COMPASS")
		s.Must("trace", "COMPASS")
		s.Exec("ALTER DATABASE " + s.Name + " RESET default_transaction_read_only")
		expectRecovery(t, s)
	})

	t.Run("a standby, which serves only the commands that read", func(t *testing.T) {
		s := shop.In(t)
		server.RestartAsStandby()
		s.Conn = testbed.Connect(t, s.URL)
		starting := shop.Start()
		expectShunned(t, s)
		awaitNotReady(t, starting, "must lead to the primary")
		if !strings.Contains(s.Must("export", "--kind", "product"), "COMPASS") {
			t.Error("export prints no documents")
		}
		s.Fails(1, "read-only", "doctor")
		s.Fails(3, "must lead to the primary", "verify")
		s.Fails(3, "must lead to the primary", "pause")
		s.Must("report")
		s.Must("dead", "list")
		for _, command := range [][]string{{"status"}, {"explain", "COMPASS"}, {"trace", "COMPASS"}} {
			s.Fails(3, "standby", command...)
		}

		// If the URL lists the standby first, tidelta must still find the primary.
		elsewhere, err := url.Parse(sharedURL)
		testbed.Must(t, err)
		elsewhere.Host = server.DatabaseAddress() + "," + elsewhere.Host
		if findings := s.With("TIDELTA_DATABASE_URL", elsewhere.String()).Run("doctor").Stdout; !strings.Contains(findings, "PostgreSQL") || strings.Contains(findings, "read-only") {
			t.Errorf("doctor does not examine the primary:\n%s", findings)
		}
		for _, access := range []sql.Access{sql.Write, sql.ReadPrimary, sql.ReadAny} {
			db, err := sql.Open(t.Context(), sql.Config{URL: elsewhere.String(), Access: access})
			testbed.Must(t, err)
			if standby, err := sql.Value[bool](t.Context(), db, sql.Query{Text: "SELECT pg_is_in_recovery()"}); standby || err != nil {
				t.Errorf("with the access %d, a URL with two hosts gives standby=%t, %v", access, standby, err)
			}
			db.Close()
		}

		// While the primary is down, read-only commands use the standby. Commands that need to write fail, with an error that names
		// the primary's address.
		down := e2e.FreeAddress(t)
		halfDown := s.With("TIDELTA_DATABASE_URL", strings.Replace(s.URL, server.DatabaseAddress(), server.DatabaseAddress()+","+down, 1))
		halfDown.Must("dead", "list")
		halfDown.Fails(3, down, "pause")

		s.Exec("SELECT pg_promote()")
		expectRecovery(t, s)
		awaitReady(t, starting)
	})
}
