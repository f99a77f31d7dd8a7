package changes

import (
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestBadSetUpGivesOneLineAndLosesNoDeltaRow(t *testing.T) {
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec(e2e.EntryRow(420, "U"))
	oneLine := func(text string) {
		t.Helper()
		if strings.Count(text, "\n") != 1 {
			t.Errorf("want one line, got %q", text)
		}
	}

	for _, name := range []string{"TIDELTA_DATABASE_URL", "TIDELTA_KAFKA_BROKERS", "TIDELTA_SEARCH_URL", "TIDELTA_DELTAS"} {
		oneLine(s.With(name, "").Fails(2, "set "+name, "run").Stderr)
	}
	for name, value := range map[string]string{
		"TIDELTA_DELTAS": "mine", "TIDELTA_ENV": "Auth", "TIDELTA_HEAL_RATE": "fast", "TIDELTA_ROLES": "boss",
		"TIDELTA_SEARCH_URL": "localhost:9200", "TIDELTA_DATABASE_URL": "postgres://%zz",
		"TIDELTA_KAFKA_BROKERS": "sasl://user:secret@localhost:9092",
	} {
		oneLine(s.With(name, value).Fails(2, name, "run").Stderr)
	}
	s.Fails(2, "unknown command", "capture", "instal")
	oneLine(s.Fails(1, "start `tidelta run`", "status").Stderr)
	oneLine(s.WaitIsBlockedBy("start `tidelta run`").Stderr)

	nowhere := e2e.FreeAddress(t)
	for name, value := range map[string]string{
		"TIDELTA_DATABASE_URL": "postgres://shop@" + nowhere + "/shop", "TIDELTA_KAFKA_BROKERS": nowhere, "TIDELTA_SEARCH_URL": "http://" + nowhere,
	} {
		waiting := s.With(name, value).Start()
		e2e.Eventually(t, "it names "+name, func() bool { return strings.Contains(waiting.Log(), "check "+name) })
		if count := strings.Count(waiting.Log(), "WARN"); count != 1 {
			t.Errorf("want one warning, got %s", waiting.Log())
		}
		waiting.Stop()
	}

	s.Exec("ALTER TABLE offer RENAME TO elsewhere")
	if p := s.Start(); p.Exit() != 1 || !strings.Contains(p.Log(), "has no table offer: check") {
		t.Errorf("a missing table gives %q", p.Log())
	}
	s.Exec("ALTER TABLE elsewhere RENAME TO offer")
	installer := s.Start("--roles", "api") // this instance creates the tidelta schema, but does not poll
	e2e.Eventually(t, "it runs", func() bool { return strings.Contains(installer.Log(), "msg=running") })
	installer.Stop()
	if p := s.With("TIDELTA_ENV", "other").Start(); p.Exit() != 1 || !strings.Contains(p.Log(), "one database serves one env") {
		t.Errorf("another env gives %q", p.Log())
	}
	if left := s.Int("SELECT count(*) FROM ti_delta_catentry"); left != 1 {
		t.Errorf("%d delta rows are left, want 1", left)
	}
	if out := s.Must("version"); !strings.HasPrefix(out, "tidelta ") {
		t.Errorf("version prints %q", out)
	}
}
