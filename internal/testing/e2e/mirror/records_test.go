package mirror

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
	"tidelta/sql/shop"
)

// The source type is a fake Debezium connector. It edits the shop's database, and publishes the records that a real
// connector would publish for those edits.
type source struct {
	*e2e.Shop
	*records.Live
	t *testing.T
}

// newSource returns a fake connector that answers tidelta's requests for Debezium snapshots until the test ends.
func newSource(t *testing.T, indexed *e2e.Shop, tables []string) source {
	s := newDeafSource(t, indexed, tables)
	s.answerSignals()
	return s
}

// newDeafSource returns a fake connector that ignores tidelta's snapshot requests until the test calls answerSignals.
func newDeafSource(t *testing.T, indexed *e2e.Shop, tables []string) source {
	live, err := records.NewLive(strings.Split(testbed.Setting(t, "TIDELTA_KAFKA_BROKERS"), ","), indexed.Env,
		testbed.Connect(t, indexed.URL), tables)
	testbed.Must(t, err)
	t.Cleanup(live.Close)
	return source{indexed, live, t}
}

func (s source) answerSignals() {
	var answering sync.WaitGroup
	answering.Go(func() {
		if err := s.Answer(s.t.Context()); err != nil {
			s.t.Error(err)
		}
	})
	s.t.Cleanup(answering.Wait)
}

func (s source) in(t *testing.T) source { return source{s.In(t), s.Live, t} }

func (s source) send(values ...[]byte) {
	s.t.Helper()
	testbed.Must(s.t, s.Send(s.t.Context(), values...))
}

// The update method changes one row of a table, and returns the change without publishing it.
func (s source) update(table, set, where string) records.Change {
	s.t.Helper()
	before, err := records.Read(s.t.Context(), s.Conn, table+" WHERE "+where)
	testbed.Must(s.t, err)
	s.Exec("UPDATE " + table + " SET " + set + " WHERE " + where)
	after, err := records.Read(s.t.Context(), s.Conn, table+" WHERE "+where)
	testbed.Must(s.t, err)
	return records.Change{Table: table, Before: before[0], After: after[0]}
}

func (s source) renameStove(name string) records.Change {
	return s.update("catentry", "mfpartnumber = '"+name+"'", "catentry_id = 420")
}

func (s source) stovesName() string {
	return strings.Trim(s.Field(products, stove, "identifier.mpn.raw"), `"`)
}

func (s source) awaitProblem(says string) {
	s.t.Helper()
	e2e.Eventually(s.t, "status says "+says, func() bool { return strings.Contains(s.Run("status").Stdout, says) })
}

func scrape(t *testing.T, instance *e2e.Process) string {
	response, err := http.Get("http://" + instance.Address + "/metrics")
	testbed.Must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	return string(page)
}

func TestAMirrorFollowsItsRecords(t *testing.T) {
	t.Parallel()
	indexed, mirror := mirrored(t, testbed.Sample(), testbed.Path("examples", "reviews.sql"))
	s := newSource(t, indexed, append(shop.TableNames(), "x_review"))

	s.With("TIDELTA_DATABASE_URL", s.URL).Fails(1, "must name an empty database", "run", "--listen", e2e.FreeAddress(t))
	if report := s.Must("doctor"); !strings.Contains(report, "will make the mirror's tables") {
		t.Errorf("doctor says of the empty database:\n%s", report)
	}
	instance := s.Start()
	s.awaitProblem("nothing is indexed until a snapshot comes")
	tables, err := records.ReadTables(t.Context(), s.Conn, shop.TableNames())
	testbed.Must(t, err)
	snapshot := s.Snapshot("", tables)
	s.send(snapshot[:len(snapshot)-1]...)
	s.awaitProblem(fmt.Sprintf("first snapshot ends: %d of %[1]d tables", len(tables)))
	if indexes := s.Indexes(); len(indexes) > 0 {
		t.Fatalf("%v were built before the snapshot was complete", indexes)
	}
	s.Fails(1, "first snapshot ends", "export")
	s.send(snapshot[len(snapshot)-1])
	s.Wait()
	s.ExpectModel()

	t.Run("a change reaches its dependents, and is traced from the source's commit", func(t *testing.T) {
		s := s.in(t)
		s.Delay = time.Hour
		s.send(s.Transaction(s.update("offerprice", "price = 44", "offer_id = 4201 AND currency = 'USD'"))...)
		s.Delay = 0
		s.awaitProblem("behind the source")
		s.Wait()
		if delay := s.Status().Mirror.DelaySeconds; delay >= time.Hour.Seconds() {
			t.Errorf("after wait, status still has a delay of %.0f s", delay)
		}
		s.ExpectModel()
		e2e.Eventually(t, "the change is in the history", func() bool {
			return strings.Contains(s.Must("trace", "420"), "searchable after 1h")
		})
		if trace := s.Must("trace", "420"); !strings.Contains(trace, "counted from the commit in the mirror's source") || !strings.Contains(trace, "live lane") {
			t.Errorf("trace says:\n%s", trace)
		}
	})

	t.Run("the mirror has every index that doctor asks for, and is no shop's own database", func(t *testing.T) {
		s := s.in(t)
		if report := s.Must("doctor"); strings.Contains(report, "CREATE INDEX") || !strings.Contains(report, "mirror: oracle MALL.WCS") {
			t.Errorf("doctor says:\n%s", report)
		}
		s.Fails(1, "this database is a mirror", "capture", "install")
		s.With("TIDELTA_DELTAS", "own").Fails(1, "this database is a mirror", "run", "--listen", e2e.FreeAddress(t))
	})

	t.Run("a refresh mends drift", func(t *testing.T) {
		s := s.in(t)
		s.Exec("DELETE FROM catentry WHERE catentry_id = 600; UPDATE catgrpdesc SET name = 'Drifted' WHERE catgroup_id = 5")
		s.Must("mirror", "refresh")
		s.Wait()
		s.ExpectModel()
	})

	t.Run("a record that is not Debezium's is a dead letter", func(t *testing.T) {
		s := s.in(t)
		s.send(slices.Insert(s.Transaction(s.renameStove("after the junk")), 1, []byte(`{"hello":"world"}`))...)
		s.Fails(1, "not a record of Debezium's", "wait")
		if name := s.stovesName(); name != "after the junk" {
			t.Errorf("the stove is %q", name)
		}
		s.Must("dead", "drop", "--all")
	})

	topic, _ := producer.MirrorTopics(s.Env)
	kafka := s.Kafka()
	defer kafka.Close()

	t.Run("a connector that has gone silent is a problem until it is heard again", func(t *testing.T) {
		s := s.in(t)
		// `wait` signals the connector, and the next signal is not due for a minute. So no reply can end the faked silence.
		s.Wait()
		heartbeat := &kgo.Record{Topic: topic, Value: []byte(`{"ts_ms":1}`), Timestamp: time.Now().Add(-time.Hour)}
		testbed.Must(t, kafka.ProduceSync(t.Context(), heartbeat).FirstErr())
		const says = "the connector has been silent for 1h"
		s.awaitProblem(says)
		if report := s.Run("doctor").Stdout; !strings.Contains(report, says) {
			t.Errorf("doctor says:\n%s", report)
		}
		anHour := regexp.MustCompile(`(?m)^tidelta_mirror_silence_seconds 3[6-9]\d\d\b`)
		e2e.Eventually(t, "the metric shows the silence", func() bool { return anHour.MatchString(scrape(t, instance)) })
		s.Wait()
		e2e.Eventually(t, "the connector is heard", func() bool { return !s.Status().Mirror.Silent })
	})

	admin := kadm.NewClient(kafka)
	for _, bad := range []struct {
		name, says string
		send       func(source, records.Change)
		mend       func(source)
	}{
		{name: "Avro", says: "value.converter", send: func(s source, c records.Change) {
			s.send(slices.Insert(s.Transaction(c), 2, []byte("\x00\x00\x00\x00\x01\x02\x06abc"))...)
		}},
		{name: "an ambiguous number", says: "decimal.handling.mode=string", send: func(s source, c records.Change) {
			s.send(s.Transaction(c, records.Change{Table: "offerprice", After: records.Row{"OFFER_ID": 4201, "CURRENCY": "USD", "PRICE": "HoCY"}})...)
		}},
		{name: "an ambiguous time", says: "time.precision.mode=isostring", send: func(s source, c records.Change) {
			c.After = c.After.With("STARTDATE", 1772366400123456)
			s.send(s.Transaction(c)...)
		}},
		{name: "a row that does not fit", says: "in the row (420), CATENTRY.MARKFORDELETE is 9999999999", send: func(s source, c records.Change) {
			s.send(s.Transaction(c, records.Change{Table: "catentry", Before: c.After, After: c.After.With("MARKFORDELETE", "9999999999")})...)
		}},
		{name: "missing supplemental logging", says: "ALL COLUMNS supplemental logging", send: func(s source, c records.Change) {
			c.Before, c.After = c.Before.With("PARTNUMBER", ""), c.After.With("PARTNUMBER", "")
			s.send(s.Transaction(c)...)
		}},
		{name: "another database", says: "a record is from oracle STAGE.WCS", send: func(s source, c records.Change) {
			other := records.Connector{Name: s.Live.Name, Database: "STAGE", SCN: 1_000_000}
			s.send(other.Transaction(c)...)
		}},
		{name: "a gap", says: "retention.ms", send: func(s source, c records.Change) {
			instance.Kill()
			s.send(s.Transaction(c)...)
			ends, err := admin.ListEndOffsets(s.t.Context(), topic)
			testbed.Must(s.t, err)
			_, err = admin.DeleteRecords(s.t.Context(), ends.Offsets())
			testbed.Must(s.t, err)
			instance = indexed.Start()
		}},
		{name: "a second partition", says: "has 2 partitions", send: func(s source, c records.Change) {
			_, err := admin.CreatePartitions(s.t.Context(), 1, topic)
			testbed.Must(s.t, err)
			s.awaitProblem("has 2 partitions")
			s.send(s.Transaction(c)...)
		}, mend: func(s source) {
			_, err := admin.DeleteTopic(context.WithoutCancel(s.t.Context()), topic)
			testbed.Must(s.t, err)
			s.awaitProblem("was deleted and made anew")
			s.Forget()
		}},
	} {
		t.Run(bad.name+" stops the mirror until it is mended", func(t *testing.T) {
			s := s.in(t)
			before := s.stovesName()
			bad.send(s, s.renameStove(bad.name))
			s.awaitProblem(bad.says)
			s.Fails(1, bad.says, "wait", "--timeout", "300ms")
			if stored := mirror.In(t).Int("SELECT count(*) FROM catentry WHERE mfpartnumber = $1", bad.name); stored > 0 || s.stovesName() != before {
				t.Errorf("the change was applied: the stove is %q", s.stovesName())
			}
			if bad.mend != nil {
				s.Fails(1, bad.says, "doctor")
				if trace := s.Must("trace", "420"); !strings.Contains(trace, bad.says) {
					t.Errorf("trace says:\n%s", trace)
				}
				stopped := regexp.MustCompile(`(?m)^tidelta_mirror_stopped 1$`)
				e2e.Eventually(t, "the metric shows the stop", func() bool { return stopped.MatchString(scrape(t, instance)) })
				bad.mend(s)
			}
			s.Must("mirror", "refresh")
			s.Wait()
			if name, problems := s.stovesName(), s.Status().Mirror; name != bad.name || problems.Stopped || problems.Incomplete {
				t.Errorf("after the refresh the stove is %q, and the mirror %+v", name, problems)
			}
		})
	}

	t.Run("a custom field's table is mirrored after a refresh", func(t *testing.T) {
		instance.Kill()
		indexed.Set("TIDELTA_EXTENSIONS", testbed.Path("examples", "extensions"))
		instance = indexed.Start()
		s := s.in(t)
		s.awaitProblem("it has new tables or columns")
		s.Must("mirror", "refresh")
		s.Wait()
		s.Expect(products, "1--1-10001-100", "custom.ratings.count", "3")
		s.send(s.Transaction(s.update("x_review", "approved = false", "review_id = (SELECT min(review_id) FROM x_review WHERE catentry_id = 100)"))...)
		s.Wait()
		s.Expect(products, "1--1-10001-100", "custom.ratings.count", "2")
	})
}
