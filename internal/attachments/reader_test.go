package attachments

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tidelta/internal/attachments/extract"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

func TestTextThatTheFirstVersionGarbledIsReadAgain(t *testing.T) {
	ctx, database, root := t.Context(), testbed.NewDatabase(t), t.TempDir()
	db, err := shop.Open(ctx, sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(ctx, database.Name))
	reader, err := NewReader(db, nil, extract.Options{Root: root})
	testbed.Must(t, err)

	content := []byte("Détartrage. Größe. \xa9")
	testbed.Must(t, os.WriteFile(filepath.Join(root, "a.txt"), content, 0o600))
	database.Exec(`INSERT INTO storeent (storeent_id, identifier) VALUES (1, 'Shop');
		INSERT INTO atchtgt (atchtgt_id, storeent_id, identifier) VALUES (1, 1, 'Manual');
		INSERT INTO atchast (atchast_id, atchtgt_id, storeent_id, atchastpath) VALUES (7, 1, 1, 'a.txt')`)

	// Simulate an attachment that an older tidelta read (before extract.Edition 2). Its stored text is wrongly decoded, and
	// the text's key and the hash of the settings are computed the old way.
	asset, err := state.ReadAsset(ctx, db, 7)
	testbed.Must(t, err)
	version, err := reader.extractor.Version(ctx, locationOf(asset.Source))
	testbed.Must(t, err)
	key := fmt.Sprintf("%x false ", sha256.Sum256(content))
	settings := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q [] false", root)))
	testbed.Must(t, state.StoreText(ctx, db, key, "DÃ©tartrage"))
	outcome := state.AssetOutcome{AssetSource: asset.Source, Settings: settings, Version: version, TextKey: &key}
	testbed.Must(t, state.RecordAsset(ctx, db, 7, asset.ReadAt, outcome, 0))
	testbed.Must(t, state.NoteAnnounced(ctx, db, 7, 1, asset.ReadAt))

	due, err := state.AssetsReadOtherwise(ctx, db, reader.settings)
	if err != nil || !slices.Equal(due, []int64{7}) {
		t.Fatalf("a start asks for the assets %v, %v", due, err)
	}
	asset, err = state.ReadAsset(ctx, db, 7)
	testbed.Must(t, err)
	asset, err = reader.refresh(ctx, 7, asset, trusting)
	testbed.Must(t, err)
	texts, err := state.Texts(ctx, db, []string{*asset.Last.TextKey})
	testbed.Must(t, err)
	if got := texts[*asset.Last.TextKey]; got != "Détartrage. Größe." || asset.AnnouncedUnder != nil {
		t.Errorf("the text is %q, and its entries were last rebuilt under %v", got, asset.AnnouncedUnder)
	}
}
