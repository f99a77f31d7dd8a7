package mirror

import (
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

func TestAnUpgradeBringsBackALostRowAndHoldsUpNoChange(t *testing.T) {
	t.Parallel()
	indexed, mirror := mirrored(t, testbed.Sample())
	indexed.Exec(frenchStove)
	indexed.Exec("ALTER TABLE catentdesc ALTER published TYPE bigint")
	s := newDeafSource(t, indexed, shop.TableNames())
	expectRenameToFlow := func(name string) {
		t.Helper()
		s.send(s.Transaction(s.renameStove(name))...)
		e2e.Eventually(t, "the stove is "+name, func() bool { return s.stovesName() == name })
	}

	// The old binary, tidelta's second release, has two bugs whose damage the upgrade must repair. It loses a row when two rows
	// swap keys, and it makes a dead letter of a row that does not fit the mirror's table.
	old := indexed.Released(e2e.SecondRelease)
	released := old.Start()
	testbed.Must(t, s.SendSnapshot(t.Context(), "", shop.TableNames()))
	e2e.Eventually(t, "the first indexes serve", func() bool { return s.Aliases()[products] != "" })
	const kettle = "catentry_id = 401 AND language_id = -1"
	s.send(s.swapStovesLanguages()...)
	s.send(s.Transaction(s.update("catentdesc", "published = 9999999999", kettle))...)
	expectRenameToFlow("before the upgrade")
	const stoves = "SELECT count(*) FROM catentdesc WHERE catentry_id = 420 AND language_id IN (-1, -2)"
	if kept := mirror.Int(stoves); kept != 1 {
		t.Fatalf("the release has kept %d of the swapped rows", kept)
	}
	old.Must("dead", "drop", "--all")
	released.Stop()

	s.Start()
	s.awaitProblem("may differ from the source until its refresh ends")
	expectRenameToFlow("while the refresh is unanswered")
	s.WaitIsBlockedBy("an answer from the connector")

	s.answerSignals()
	s.awaitProblem("CATENTDESC.PUBLISHED is 9999999999")
	expectRenameToFlow("after the refresh has failed")
	if kept := mirror.Int(stoves); kept != 2 {
		t.Errorf("after the refresh the mirror has %d of the swapped rows", kept)
	}

	s.send(s.Transaction(s.update("catentdesc", "published = 1", kettle))...)
	s.Must("mirror", "refresh")
	s.Wait()
	s.ExpectModel()
}
