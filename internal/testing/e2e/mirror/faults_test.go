package mirror

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
	"tidelta/sql/shop"
)

// frenchStove is SQL that gives the stove a French description, so that a test can swap the keys of two descriptions.
const frenchStove = "INSERT INTO catentdesc (catentry_id, language_id, name, published) VALUES (420, -2, 'Réchaud', 1)"

// The follow function starts an instance on a mirror, and returns once the first Debezium snapshot is searchable.
func follow(t *testing.T, indexed *e2e.Shop) (source, *e2e.Process) {
	indexed.Exec(frenchStove)
	s := newSource(t, indexed, shop.TableNames())
	instance := s.Start()
	testbed.Must(t, s.SendSnapshot(t.Context(), "", shop.TableNames()))
	s.Wait()
	return s, instance
}

func (s source) rows(from string) []records.Row {
	s.t.Helper()
	rows, err := records.Read(s.t.Context(), s.Conn, from)
	testbed.Must(s.t, err)
	return rows
}

// swapStovesLanguages returns the Debezium records of one statement that swaps the languages of the stove's two descriptions.
func (s source) swapStovesLanguages() [][]byte {
	const stoves = " WHERE catentry_id = 420 AND language_id IN (-1, -2)"
	before := s.rows("catentdesc" + stoves + " ORDER BY language_id")
	s.Exec("ALTER TABLE catentdesc DROP CONSTRAINT catentdesc_pkey, ADD PRIMARY KEY (catentry_id, language_id) DEFERRABLE")
	s.Exec("UPDATE catentdesc SET language_id = -3 - language_id" + stoves)
	after := s.rows("catentdesc" + stoves + " ORDER BY language_id DESC")
	return s.Transaction(
		records.Change{Table: "catentdesc", Before: before[0]}, records.Change{Table: "catentdesc", After: after[0]},
		records.Change{Table: "catentdesc", Before: before[1]}, records.Change{Table: "catentdesc", After: after[1]})
}

func TestAMirrorLosesNoRow(t *testing.T) {
	t.Parallel()
	indexed, _ := mirrored(t, testbed.Sample())
	s, instance := follow(t, indexed)

	t.Run("a batch that comes again after a restart is not applied again", func(t *testing.T) {
		s := s.in(t)
		batch := slices.Concat(
			s.Snapshot("tidelta-rows", map[string][]records.Row{"catentry": s.rows("catentry WHERE catentry_id = 420")}),
			s.Transaction(s.renameStove("after the snapshot")))
		s.send(batch...)
		s.Wait()
		instance.Stop()
		instance = indexed.Start()
		s.send(batch...)
		s.Wait()
		if name := s.stovesName(); name != "after the snapshot" {
			t.Errorf("the stove is %q", name)
		}
	})

	t.Run("one statement swaps two keys", func(t *testing.T) {
		s := s.in(t)
		s.send(s.swapStovesLanguages()...)
		s.Wait()
		s.ExpectModel()
	})

	t.Run("a row that does not fit holds back its transaction until the source is mended", func(t *testing.T) {
		s := s.in(t)
		before := s.stovesName()
		s.Exec("ALTER TABLE catentdesc ALTER published TYPE bigint")
		const english = "catentry_id = 420 AND language_id = -1"
		s.send(s.Transaction(s.renameStove("with the misfit"), s.update("catentdesc", "published = 9999999999", english))...)
		const says = "CATENTDESC.PUBLISHED is 9999999999"
		s.WaitIsBlockedBy(says)
		if name := s.stovesName(); name != before {
			t.Fatalf("a part of the transaction is searchable: the stove is %q", name)
		}

		// The mirror must stay stopped after `dead drop` and after a restart, until the row is corrected.
		s.Run("dead", "drop", "--all")
		instance.Stop()
		instance = indexed.Start()
		if report := s.Status(); report.OK || !report.Mirror.Stopped {
			t.Errorf("status has forgotten the row: %q", report.Problems)
		}
		s.Must("mirror", "refresh")
		s.WaitIsBlockedBy(says)
		e2e.Eventually(t, "the refresh has stopped at the same row", func() bool {
			saved := s.Status().Mirror
			return saved.Stopped && saved.Incomplete
		})

		s.send(s.Transaction(s.update("catentdesc", "published = 1", english))...)
		s.Must("mirror", "refresh")
		s.Wait()
		if mirror := s.Status().Mirror; mirror.Incomplete {
			t.Errorf("after the refresh the mirror is %+v", mirror)
		}
		s.ExpectModel()
	})
}

func TestWaitNamesAConnectorThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	s, _ := mirrored(t, testbed.Sample())
	s.Start()
	mute := newDeafSource(t, s, nil)
	testbed.Must(t, mute.SendSnapshot(t.Context(), "", shop.TableNames()))
	e2e.Eventually(t, "the first indexes serve", func() bool { return strings.Contains(s.Run("status").Stdout, "serving") })
	s.WaitIsBlockedBy(fmt.Sprintf("an answer from the connector tidelta-%s: see in Kafka Connect that it is neither paused nor failed", s.Env))
}

func TestTheMirrorsTopicsAskForNothingThatManagedKafkaRefuses(t *testing.T) {
	t.Parallel()
	s, _ := mirrored(t)
	s.Start()
	e2e.Eventually(t, "the topics are made", func() bool { return !strings.Contains(s.Run("doctor").Stdout, "will make") })
	kafka := s.Kafka()
	defer kafka.Close()
	source, signal := producer.MirrorTopics(s.Env)
	var topics kadm.ResourceConfigs
	e2e.Eventually(t, "the broker knows both", func() bool {
		var err error
		topics, err = kadm.NewClient(kafka).DescribeTopicConfigs(t.Context(), source, signal)
		return err == nil && topics[0].Err == nil && topics[1].Err == nil
	})
	const mostOnMSKServerless = 8 << 20
	for _, topic := range topics {
		for _, setting := range topic.Configs {
			size, _ := strconv.Atoi(setting.MaybeValue())
			refused := strings.HasPrefix(setting.Key, "segment.") || setting.Key == "max.message.bytes" && size > mostOnMSKServerless
			if refused && setting.Source == kmsg.ConfigSourceDynamicTopicConfig {
				t.Errorf("%s asks for %s=%s", topic.Name, setting.Key, setting.MaybeValue())
			}
		}
	}
}

func TestTheNodesOfAnOracleClusterReachItsConnector(t *testing.T) {
	t.Parallel()
	s, _ := mirrored(t)
	printed := s.Must("mirror", "config", "--source", "oracle", "--source-rac-nodes", "one.example,10.0.0.2:1522")
	if !strings.Contains(printed, `"rac.nodes": "one.example,10.0.0.2:1522"`) {
		t.Errorf("it prints %s", printed)
	}
	s.Fails(2, "HOST or HOST:PORT", "mirror", "config", "--source", "oracle", "--source-rac-nodes", "one two")
	s.Fails(2, "needs --source oracle", "mirror", "config", "--source", "db2", "--source-rac-nodes", "one")
}
