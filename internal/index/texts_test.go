package index_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/transforms"
)

// withManuals opens a shop in which each entry has one attachment. The attachment's text is "word<id> " followed by padding.
func withManuals(t *testing.T, entries, paddingBytes int) *testShop {
	s := smallShop(t, fmt.Sprintf(`
		CREATE TEMP VIEW n AS SELECT generate_series(1, %d) AS id;
		INSERT INTO catentry (catentry_id, member_id, catenttype_id, partnumber) SELECT id, 1, 'ItemBean', id FROM n;
		INSERT INTO storecent SELECT 1, id FROM n;
		INSERT INTO catgpenrel (catgroup_id, catalog_id, catentry_id) SELECT 1, 10, id FROM n;
		INSERT INTO atchobjtyp (atchobjtyp_id, identifier) VALUES (1, 'CATENTRY');
		INSERT INTO atchrlus (atchrlus_id, identifier) VALUES (1, 'USERMANUAL');
		INSERT INTO atchtgt (atchtgt_id, storeent_id, identifier) SELECT id, 1, id FROM n;
		INSERT INTO atchast (atchast_id, atchtgt_id, storeent_id, atchastpath) SELECT id, id, 1, id FROM n;
		INSERT INTO atchrel (atchrel_id, atchobjtyp_id, bigintobject_id, atchtgt_id, atchrlus_id) SELECT id, 1, id, id, 1 FROM n;
		INSERT INTO tidelta.attachment_text (key, body) SELECT id, convert_to('word' || id || ' ' || repeat('x', %d), 'UTF8') FROM n;
		INSERT INTO tidelta.attachment (asset_id, directory, path, mime, updated, settings, version, text_key, name, failure, cause, attempts, looked_at)
		SELECT id, '', id, '', '', '', '', id, '', '', '', 0, now() FROM n;`, entries, paddingBytes))
	s.builder = index.New(index.Options{AttachmentUsages: []string{"USERMANUAL"}})
	return s
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestBatchKeepsFewOfItsManualsInMemoryAtOnce(t *testing.T) {
	const entries, each = 100, 1 << 20
	s := withManuals(t, entries, each)
	before, built := liveHeap(), 0
	testbed.Must(t, s.read(index.Product).Each(func(d index.Document) error {
		if !bytes.Contains(d.Body, fmt.Appendf(nil, `"unstructure":"word%d x`, d.Source)) {
			t.Errorf("%s lacks its manual", d.ID)
		}
		built++
		if built%10 == 0 {
			if used := liveHeap() - before; used > entries*each/2 {
				t.Errorf("%d MiB are in use after %d documents", used>>20, built)
			}
		}
		return nil
	}))
	equal(t, "documents", built, entries)
}

func TestDocumentTextIsCutAtItsLimit(t *testing.T) {
	s := withManuals(t, 3, transforms.MaxAttachmentText*2/3)
	s.Exec("UPDATE atchrel SET bigintobject_id = 1, sequence = -atchrel_id")
	var body []byte
	for _, d := range s.build(index.Product, 1) {
		body = d.Body
	}
	has := func(word string) bool { return bytes.Contains(body, []byte(word)) }
	equal(t, "words", []bool{has("word3"), has("word2"), has("word1")}, []bool{true, true, false})
	if len(body) > transforms.MaxAttachmentText+4096 {
		t.Errorf("the document has %d bytes", len(body))
	}
}

func TestTextOfAnotherPathIsLeftOut(t *testing.T) {
	s := withManuals(t, 2, 0)
	s.Exec("UPDATE atchast SET atchastpath = 'moved' WHERE atchast_id = 2")
	got := map[int64]string{}
	for _, d := range s.build(index.Product) {
		got[d.Source] = at(t, d.Body, "unstructure")
	}
	equal(t, "texts", got, map[int64]string{1: `"word1 "`, 2: ""})
}
