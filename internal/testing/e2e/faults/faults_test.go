// Package faults makes one server or tidelta instance fail at a time, and checks that tidelta behaves as the manual promises.
package faults

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// These are two of the sample's entries. They have no items, and neither entry's document depends on the other entry.
const stove, compass = 420, 9007199254740993

func rename(id int64, name string) string {
	return fmt.Sprintf("UPDATE catentdesc SET name = '%s' WHERE catentry_id = %d", name, id) + e2e.EntryRow(id, "U")
}

func documentID(id int64) string { return fmt.Sprintf("1--1-10001-%d", id) }

func nameOf(s *e2e.Shop, id int64) string {
	return strings.Trim(s.Field("1.product", documentID(id), "name.raw"), `"`)
}

func expectName(t *testing.T, s *e2e.Shop, id int64, want string) {
	t.Helper()
	if got := nameOf(s, id); got != want {
		t.Errorf("entry %d is named %q, want %q", id, got, want)
	}
}

// The get function returns the status 0 if the instance is not listening.
func get(p *e2e.Process, path string) (status int, body string) {
	response, err := (&http.Client{Timeout: e2e.Patience}).Get("http://" + p.Address + path)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func awaitNotReady(t *testing.T, p *e2e.Process, because string) {
	t.Helper()
	e2e.Eventually(t, "the instance is not ready because of "+because, func() bool {
		status, body := get(p, "/readyz")
		return status == http.StatusServiceUnavailable && strings.Contains(body, because)
	})
}

func awaitReady(t *testing.T, p *e2e.Process) {
	t.Helper()
	e2e.Eventually(t, "the instance is ready", func() bool {
		status, _ := get(p, "/readyz")
		return status == http.StatusOK
	})
}

func isBulk(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/_bulk") }
