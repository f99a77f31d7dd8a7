package attachments

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// manuals are attached to the kettle product before the first build. Their paths and MIME types are deliberately messy.
var manuals = []struct{ fixture, path, mime, word string }{
	{"manual.pdf", `User Guides\Kettle Manual.PDF`, "application/pdf", "quillfrost"},
	{"scripts.pdf", "/guides/取扱説明書.pdf", "", "zephyrloom"},
	{"columns.pdf", "guides/columns.doc", "application/msword", "recommissioning"},
	{"manual.docx", "guides/Cafetière.DOCX", "text/plain", "thistlegrommet"},
	{"manual.html", "guides/care.HTM", "", "glimmerwadding"},
	{"utf8-bom.txt", "guides/bom.TXT", "application/pdf", "pewterglint"},
	{"utf16.txt", "guides/notepad.txt", "", "sorrelquoin"},
	{"windows-1252.txt", "guides/old.txt", "text/plain", "wickerfathom"},
	{"manual.doc", "guides/manual.doc", "", "brackenspool"},
	{"manual.odt", "guides/manual.odt", "", "ombertwine"},
	{"manual.rtf", "guides/manual.rtf", "text/plain", "larkspindle"},
	{"parts.xlsx", "guides/parts.xlsx", "", "cobblewhisk"},
	{"slides.pptx", "guides/slides.pptx", "", "tansyrivet"},
}

func countedTika(t *testing.T) (address string, calls *atomic.Int32) {
	tika, err := url.Parse(testbed.Setting(t, "TEST_TIKA_URL"))
	testbed.Must(t, err)
	calls, proxy := new(atomic.Int32), httputil.NewSingleHostReverseProxy(tika)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func TestProductsAreFoundByTheirManuals(t *testing.T) {
	s := newShop(t)
	tika, tikaCalls := countedTika(t)
	s.Set("TIDELTA_ATTACHMENT_ROOT", s.root, "TIDELTA_TIKA_URL", tika)
	for i, m := range manuals {
		s.put(strings.ReplaceAll(m.path, `\`, "/"), fixture(t, m.fixture))
		s.Exec(attach(100+i, manual, m.path, m.mime, kettle))
	}
	s.put("mode d’emploi.pdf", fixture(t, "french.pdf"))
	s.put("caption.txt", "pictureword")
	s.put("copy.doc", fixture(t, "manual.doc"))
	s.Exec(attach(120, manual, "mode d’emploi.pdf", "", mug) + "INSERT INTO atchastlg VALUES (120, 120, -2);" +
		attach(121, image, "caption.txt", "", mug) + attach(122, warranty, "copy.doc", "application/msword", jacket, socks) +
		"DELETE FROM ti_delta_catentry")
	s.Start()
	s.Wait()

	run := func(name string, test func(*testing.T, shop)) { t.Run(name, func(t *testing.T) { test(t, s.in(t)) }) }
	run("in each format after the first build", func(t *testing.T, s shop) {
		if failures := s.failures(); len(failures) > 0 {
			t.Fatalf("failures: %+v", failures)
		}
		for _, m := range manuals {
			if m.word == "brackenspool" {
				s.finds(m.word, jacket, socks, kettle)
			} else {
				s.finds(m.word, kettle)
			}
		}
		s.finds("Инструкция", jacket, socks, kettle)
		s.finds("pictureword")
	})
	run("only in the manual's language", func(t *testing.T, s shop) {
		for language, want := range map[int][]int64{french: {mug}, english: nil, german: nil} {
			if got := s.found("brumélier", language); !slices.Equal(got, want) {
				t.Errorf("language %d finds %v, want %v", language, got, want)
			}
		}
		if got := s.found("quillfrost", french); !slices.Equal(got, []int64{kettle}) {
			t.Errorf("a manual of no language finds %v in French", got)
		}
	})
	run("no longer once unlinked or replaced", testOldWordsGo)
	run("whatever files cannot be read", testFailures)
	run("while a source is unreachable", testOutage)
	run("while another source is slow", testSlowSource)
	run("with each content extracted once", func(t *testing.T, s shop) {
		if calls := tikaCalls.Load(); calls != 5 {
			t.Errorf("Tika was called %d times for 5 contents", calls)
		}
		s.Must("verify")
	})
}

func testOldWordsGo(_ *testing.T, s shop) {
	s.put("first.txt", "firstword")
	s.put("second.txt", "secondword")
	s.put("unwanted.txt", "unwantedword")
	page := s.web.serve("/guide", text("webword"))
	s.Change(attach(200, manual, "first.txt", "", tent, stove) + attach(201, manual, "unwanted.txt", "", tent, stove) + attach(202, manual, page, "", poncho))
	s.finds("firstword", tent, stove)
	s.finds("unwantedword", tent, stove)
	s.finds("webword", poncho)

	// Only the tent gets a delta row. tidelta must update the stove too, because the two products share the attachment.
	s.Change("DELETE FROM atchrel WHERE atchrel_id = 201300; UPDATE atchast SET atchastpath = 'second.txt' WHERE atchast_id = 200" + e2e.EntryRow(tent, "U"))
	s.finds("unwantedword", stove)
	s.finds("firstword")
	s.finds("secondword", tent, stove)

	s.put("second.txt", "thirdword")
	s.web.serve("/guide", text("laterword"))
	s.Must("reindex", "PONCHO")
	s.Change(e2e.EntryRow(tent, "U"))
	s.finds("secondword")
	s.finds("thirdword", tent, stove)
	s.finds("webword")
	s.finds("laterword", poncho)
}

func testFailures(t *testing.T, s shop) {
	var strayCalls atomic.Int32
	unlisted := newSite(t).serve("/secret", func(http.ResponseWriter, *http.Request) { strayCalls.Add(1) })
	outside := filepath.Join(filepath.Dir(s.root), "outside.txt")
	testbed.Must(t, os.WriteFile(outside, []byte("outsideword"), 0o644))
	testbed.Must(t, os.Symlink("../../outside.txt", s.file("link.txt")))
	s.put("locked.pdf", fixture(t, "encrypted.pdf"))
	s.put("cut.docx", fixture(t, "manual.docx")[:2000])
	s.put("huge.txt", "")
	testbed.Must(t, os.Truncate(s.file("huge.txt"), 257<<20))
	s.put("fine.txt", "fineword")

	cases := []struct{ path, kind, cause string }{
		{"late.txt", "missing", "no such file"},
		{"locked.pdf", "encrypted", "password"},
		{"cut.docx", "corrupt", "damaged"},
		{"huge.txt", "oversized", "256 MiB"},
		{"../../outside.txt", "refused", "leads out"},
		{"link.txt", "refused", "symbolic link"},
		{unlisted, "refused", "TIDELTA_ATTACHMENT_HOSTS"},
		{s.web.serve("/moved", http.RedirectHandler(unlisted, http.StatusFound).ServeHTTP), "refused", "redirects"},
		{s.web.URL + "/gone?token=hunter2", "missing", "404"},
	}
	changes := attach(320, manual, "fine.txt", "", socks)
	for i, c := range cases {
		changes += attach(300+i, manual, c.path, "", socks)
	}
	s.Change(changes)
	s.finds("fineword", socks)
	s.finds("outsideword vexmantle")
	if strayCalls.Load() > 0 {
		t.Error("a host that is not allowed was called")
	}

	s.Must("rebuild")
	s.Wait()
	status, failures := s.Status(), s.failures()
	if !status.OK || status.AttachmentFailureCount != int64(len(cases)) {
		t.Errorf("%d failures, and the problems %q", status.AttachmentFailureCount, status.Problems)
	}
	shown := map[string]string{"status": s.Must("status"), "report": s.Must("report")}
	for i, c := range cases {
		path, _, _ := strings.Cut(c.path, "token")
		if f := failures[int64(300+i)]; f.Kind != c.kind || !strings.Contains(f.Cause, c.cause) || !strings.Contains(f.Path, path) {
			t.Errorf("%s: got %+v, want %s: %s", c.path, f, c.kind, c.cause)
		}
		for command, output := range shown {
			if !strings.Contains(output, path) || !strings.Contains(output, c.cause) || strings.Contains(output, "hunter2") {
				t.Errorf("%s lacks %s or its cause, or shows a secret:\n%s", command, path, output)
			}
		}
	}

	s.put("late.txt", "lateword")
	s.comesToFind("lateword")
	s.Change("DELETE FROM atchrel WHERE atchtgt_id BETWEEN 301 AND 319" + e2e.EntryRow(socks, "U"))
	if failures := s.failures(); len(failures) > 0 {
		t.Errorf("failures outlive their links: %+v", failures)
	}
}

func testOutage(t *testing.T, s shop) {
	s.Change(attach(400, manual, s.web.serve("/flaky", text("steadyword")), "", stove))
	s.web.serve("/flaky", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	s.Must("reindex", "STOVE")
	s.Wait()
	s.finds("steadyword", stove)
	if f := s.failures()[400]; f.Kind != "unreachable" || !f.KeptText {
		t.Errorf("got %+v", f)
	}
	s.web.serve("/flaky", text("recoveredword"))
	s.comesToFind("recoveredword")
	s.Wait()
	s.finds("steadyword")
}

func testSlowSource(t *testing.T, s shop) {
	page, asked, release := slowPage("slowword")
	defer release()
	s.Exec(attach(500, manual, s.web.serve("/slow", page), "", stove))
	s.await(asked)
	if out := s.Run("explain", "STOVE").Stdout; !strings.Contains(out, "its attachment is waiting") {
		t.Errorf("explain does not say that the manual is unread:\n%s", out)
	}

	s.put("quick.txt", "quickword")
	s.Exec(attach(501, manual, "quick.txt", "", stove) +
		"UPDATE offerprice SET price = 4321.5 WHERE offer_id IN (SELECT offer_id FROM offer WHERE catentry_id = 420)" + e2e.EntryRow(stove, "U"))
	s.comesToFind("quickword")
	if price := s.Search("1.product", `{"term":{"id.catentry":"420"}}`)[0].Source; !strings.Contains(string(price), "4321.5") {
		t.Errorf("the price has not arrived: %s", price)
	}
	s.Must("rebuild")
	s.finds("quillfrost", kettle)
	s.WaitIsBlockedBy(".attachment")

	release()
	s.Wait()
	s.finds("slowword", stove)
}

func TestTextOutlastsRestartsAndHeals(t *testing.T) {
	testbed.Long(t)
	s := newShop(t)
	s.put("guide.txt", "guideword")
	s.Exec(attach(100, manual, "guide.txt", "", tent, kettle))
	instance := s.Start()
	s.Wait()
	if f := s.failures()[100]; !strings.Contains(f.Cause, "TIDELTA_ATTACHMENT_ROOT") {
		t.Errorf("with no root, the failure is %+v", f)
	}

	page, asked, release := slowPage("crashword")
	defer release()
	s.Exec(attach(101, manual, s.web.serve("/slow", page), "", stove))
	s.await(asked)
	instance.Kill()
	release()
	s.Set("TIDELTA_ATTACHMENT_ROOT", s.root)
	instance = s.Start()
	s.Wait()
	t.Run("a file is read once the root is set", func(t *testing.T) { s.in(t).finds("guideword", tent, kettle) })
	t.Run("a reading that was killed is done again", func(t *testing.T) { s.in(t).finds("crashword", stove) })

	t.Run("text that was stored just before a crash reaches all its entries", func(t *testing.T) {
		s := s.in(t)
		s.Change(`INSERT INTO tidelta.attachment_text (key, body) VALUES ('stored', 'storedword');
			UPDATE tidelta.attachment SET text_key = 'stored', announced_under = NULL WHERE asset_id = 100` + e2e.EntryRow(tent, "U"))
		s.finds("storedword", tent, kettle)
	})

	s.Change("DELETE FROM atchrel WHERE atchtgt_id = 101" + e2e.EntryRow(stove, "U"))
	instance.Stop()
	s.Exec("UPDATE tidelta.attachment SET used_at = now() - interval '3 days'; UPDATE tidelta.attachment_text SET used_at = now() - interval '3 days'")
	s.Start("--heal-rate", "200", "--heal-rest", "200ms")
	t.Run("text that nothing uses is removed", func(t *testing.T) {
		e2e.Eventually(t, "only the text in use is left", func() bool {
			var bodies string
			testbed.Must(t, s.Conn.QueryRow(t.Context(), "SELECT string_agg(encode(body, 'escape'), ' ') FROM tidelta.attachment_text").Scan(&bodies))
			return bodies == "storedword"
		})
	})
	t.Run("a file replaced on disk is picked up by healing", func(t *testing.T) {
		s := s.in(t)
		s.put("guide.txt", "healedword")
		s.comesToFind("healedword")
		s.Wait()
		s.finds("healedword", tent, kettle)
		s.finds("storedword")
		s.Must("verify")
	})
}
