package attachments

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/state"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// These are ids of the sample's entries and languages, and of the attachment usages that newShop adds.
const (
	jacket = 100
	socks  = 200
	tent   = 300
	kettle = 400
	mug    = 410
	stove  = 420
	poncho = 500

	english = -1
	french  = -2
	german  = -3

	image    = 1
	manual   = 2
	warranty = 3
)

// shop is the sample shop with French added, plus a folder and a web server for its attachments.
type shop struct {
	*e2e.Shop
	t    *testing.T
	root string
	web  *site
}

func newShop(t *testing.T) shop {
	s := shop{e2e.NewShop(t, testbed.Sample()), t, filepath.Join(t.TempDir(), "assets"), newSite(t)}
	s.Exec(`INSERT INTO storelang (storeent_id, language_id) VALUES (1, -2);
		INSERT INTO atchrlus (atchrlus_id, identifier) VALUES (2, 'USERMANUAL'), (3, 'WARRANTY')`)
	s.Set("TIDELTA_STORES", "1", "TIDELTA_ATTACHMENT_HOSTS", s.web.Listener.Addr().String())
	return s
}

func (s shop) in(t *testing.T) shop {
	s.Shop, s.t = s.In(t), t
	return s
}

func fixture(t *testing.T, name string) string {
	data, err := os.ReadFile(testbed.Path("internal", "attachments", "extract", "testdata", name))
	testbed.Must(t, err)
	return string(data)
}

func (s shop) file(name string) string { return filepath.Join(s.root, "FernwickAssets", name) }

// The put method replaces a file atomically, so that tidelta never sees it half written.
func (s shop) put(name, content string) {
	testbed.Must(s.t, os.MkdirAll(filepath.Dir(s.file(name)), 0o755))
	testbed.Must(s.t, os.WriteFile(s.file(name)+".new", []byte(content), 0o644))
	testbed.Must(s.t, os.Rename(s.file(name)+".new", s.file(name)))
}

// The attach function returns SQL that creates an attachment, links it to the entries and reports those entries. The
// attachment's ATCHAST and ATCHTGT rows both get the given id.
func attach(id, usage int, path, mime string, entries ...int64) string {
	text := fmt.Sprintf(`INSERT INTO atchtgt (atchtgt_id, storeent_id, identifier) VALUES (%[1]d, 10501, 'target-%[1]d');
		INSERT INTO atchast (atchast_id, atchtgt_id, storeent_id, atchastpath, mimetype) VALUES (%[1]d, %[1]d, 10501, '%s', '%s');`, id, path, mime)
	for _, entry := range entries {
		text += fmt.Sprintf(`INSERT INTO atchrel (atchrel_id, atchobjtyp_id, bigintobject_id, atchtgt_id, atchrlus_id)
			VALUES (%d, 1, %d, %d, %d)`, int64(id)*1000+entry, entry, id, usage) + e2e.EntryRow(entry, "U")
	}
	return text
}

// The found method searches the attachment text in one language for a word, and returns the ids of the matching entries.
func (s shop) found(word string, language int) []int64 {
	var entries []int64
	query := fmt.Sprintf(`{"bool":{"must":[{"match":{"unstructure":%q}},{"term":{"id.language":"%d"}}]}}`, word, language)
	for _, hit := range s.Search("1.product", query) {
		var document struct {
			ID struct {
				Entry int64 `json:"catentry,string"`
			}
		}
		testbed.Must(s.t, json.Unmarshal(hit.Source, &document))
		entries = append(entries, document.ID.Entry)
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

func (s shop) finds(word string, entries ...int64) {
	s.t.Helper()
	if got := s.found(word, english); !slices.Equal(got, entries) {
		s.t.Errorf("%q finds %v, want %v", word, got, entries)
	}
}

func (s shop) comesToFind(word string) {
	s.t.Helper()
	e2e.Eventually(s.t, word+" is found", func() bool { return len(s.found(word, english)) > 0 })
}

func (s shop) failures() map[int64]state.AttachmentFailure {
	byAsset := map[int64]state.AttachmentFailure{}
	for _, failure := range s.Status().AttachmentFailures {
		byAsset[failure.Asset] = failure
	}
	return byAsset
}

type site struct {
	*httptest.Server
	pages sync.Map
}

func newSite(t *testing.T) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := s.pages.Load(r.URL.Path); ok {
			page.(http.HandlerFunc)(w, r)
			return
		}
		http.NotFound(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) serve(path string, page http.HandlerFunc) (url string) {
	s.pages.Store(path, page)
	return s.URL + path
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf("%q", strings.Fields(body)[0]))
		_, _ = fmt.Fprint(w, body)
	}
}

// slowPage returns a handler that blocks until release is called. The channel `asked` is closed when the first request arrives.
func slowPage(body string) (page http.HandlerFunc, asked chan struct{}, release func()) {
	asked, released := make(chan struct{}), make(chan struct{})
	noteAsked := sync.OnceFunc(func() { close(asked) })
	return func(w http.ResponseWriter, r *http.Request) {
		noteAsked()
		select {
		case <-released:
			text(body)(w, r)
		case <-r.Context().Done():
		}
	}, asked, sync.OnceFunc(func() { close(released) })
}

func (s shop) await(asked chan struct{}) {
	s.t.Helper()
	e2e.Eventually(s.t, "the page is asked for", func() bool {
		select {
		case <-asked:
			return true
		default:
			return false
		}
	})
}
