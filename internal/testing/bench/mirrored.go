package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/retry"
	kafkaconnect "tidelta/internal/testing/connect"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
	commerce "tidelta/sql/shop"
)

// mirrored is a shop whose database is a mirror. It includes the source MySQL database and the Debezium connector.
type mirrored struct {
	*shop
	topic     string
	connector debezium.Connector
	rows      int // the number of rows in the tables that the connector sends
	undo      []func() error
}

func brokers() []string { return strings.Split(os.Getenv("TIDELTA_KAFKA_BROKERS"), ",") }

// The open method copies a shop's data to MySQL and creates the mirror's topics. It leaves tidelta and the connector stopped.
func (m *mirrored) open(ctx context.Context, source *shop) error {
	name := "mirror" + strings.TrimPrefix(source.name, "bench")
	if err := source.exec(ctx, "CREATE DATABASE "+name); err != nil {
		return err
	}
	db, err := pgxpool.New(ctx, source.databaseURL(name))
	if err != nil {
		return err
	}
	m.shop = &shop{servers: source.servers, name: name, shape: source.shape, db: db, changes: source.changes}
	m.topic, _ = producer.MirrorTopics(name)
	m.undo = append(m.undo, m.shop.close)

	// By default our scripts run Kafka Connect without Java's optimising compiler. Turn the compiler on, or the baseline
	// measurement would be unfairly slow.
	if err := os.Setenv("SERVICES_CONNECT_JAVA", ""); err != nil {
		return err
	}
	for _, server := range []string{"mysql", "connect"} {
		m.undo = append(m.undo, func() error { return kafkaconnect.Services("", "stop", server) })
		if err := kafkaconnect.Services("", "start", server); err != nil {
			return err
		}
	}
	if err := m.copyToMySQL(ctx, source); err != nil {
		return err
	}
	if err := m.follow(); err != nil {
		return err
	}
	_, err = offsetReader(m.applied).await(ctx, 0)
	return errors.Join(err, m.stop())
}

func (m *mirrored) close() (err error) {
	for _, undo := range slices.Backward(m.undo) {
		err = errors.Join(err, undo())
	}
	return err
}

func (m *mirrored) copyToMySQL(ctx context.Context, source *shop) error {
	conn, err := source.db.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	for _, table := range commerce.TableNames() {
		var exists bool
		var rows int
		err = conn.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", table).Scan(&exists)
		if exists {
			err = conn.QueryRow(ctx, "SELECT count(*) FROM "+table).Scan(&rows)
		}
		if err != nil {
			return err
		}
		m.rows += rows
	}
	script, err := kafkaconnect.CopyOut(ctx, conn.Conn(), "mysql")
	if err != nil {
		return err
	}
	prepare, err := m.print(ctx, "sql")
	if err != nil {
		return err
	}
	if err := kafkaconnect.Services("CREATE DATABASE "+m.name, "mysql"); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return m.mysql("DROP DATABASE " + m.name) })
	return m.mysql(script + prepare)
}

func (m *mirrored) print(ctx context.Context, what string) (string, error) {
	printed, err := m.command(ctx, "mirror", what, "--source", "mysql", "--source-database", m.name).Output()
	return string(printed), err
}

func (m *mirrored) mysql(script string) error { return kafkaconnect.Services(script, "mysql", m.name) }

// mysqlClient returns a mysql command that runs each statement as soon as it arrives on standard input.
func (m *mirrored) mysqlClient(ctx context.Context) *exec.Cmd {
	client := exec.CommandContext(ctx, testbed.Path("scripts", "services"), "mysql", m.name)
	client.Stderr = os.Stderr
	return client
}

func (m *mirrored) follow() error { return m.start("--deltas", "mirror") }

func (m *mirrored) startConnector(ctx context.Context) error {
	printed, err := m.print(ctx, "config")
	if err != nil {
		return err
	}
	m.connector, err = kafkaconnect.FillIn(printed, os.Getenv("TEST_MYSQL_PORT"), "debezium", "")
	if err != nil {
		return err
	}
	if err := kafkaconnect.Start(m.connector); err != nil {
		return err
	}
	m.undo = append(m.undo, func() error { return kafkaconnect.Remove(m.connector) })
	return nil
}

func (m *mirrored) pauseConnector(ctx context.Context) error {
	return kafkaconnect.Pause(ctx, m.connector)
}

func (m *mirrored) resumeConnector(context.Context) error { return kafkaconnect.Resume(m.connector) }

func (m *mirrored) topicEnd(ctx context.Context) (int64, error) {
	ends, err := m.kafka.ListEndOffsets(ctx, m.topic)
	end, _ := ends.Lookup(m.topic, 0)
	return end.Offset, errors.Join(err, ends.Error())
}

// The applied method returns the offset of the next Kafka record that the mirror will apply, or -1 if its tables do not exist yet.
func (m *mirrored) applied(ctx context.Context) (offset int64, err error) {
	if m.running != nil && !alive(m.running.Process.Pid) {
		return 0, errors.New("`tidelta run` has ended")
	}
	if m.db.QueryRow(ctx, "SELECT (progress->>'next')::bigint FROM tidelta.mirror").Scan(&offset) != nil {
		return -1, nil //nolint:nilerr // the table is not there yet
	}
	return offset, nil
}

func (m *mirrored) timeConnector(ctx context.Context, records int, begin func(context.Context) error) (float64, error) {
	return timeRecords(ctx, records, m.topicEnd, begin)
}

// timeApplying starts `tidelta run`, and measures how many Kafka records per second the mirror applies.
func (m *mirrored) timeApplying(ctx context.Context, records int) (float64, error) {
	return timeRecords(ctx, records, m.applied, func(context.Context) error { return m.follow() })
}

// offsetReader returns the offset that the connector, or the mirror, has reached in the source topic.
type offsetReader func(context.Context) (int64, error)

// timeRecords calls begin, and then measures how fast the Kafka offset advances, in records per second. Timing starts after the
// first 5% of the records, so that start-up time is not counted.
func timeRecords(ctx context.Context, records int, offset offsetReader, begin func(context.Context) error) (float64, error) {
	first, err := offset(ctx)
	if err != nil {
		return 0, err
	}
	if err := begin(ctx); err != nil {
		return 0, err
	}
	from, err := offset.await(ctx, first+int64(records/20))
	if err != nil {
		return 0, err
	}
	begun := time.Now()
	to, err := offset.await(ctx, first+int64(records))
	if err == nil && to == from {
		err = fmt.Errorf("%d records come too quickly to be timed: raise --entries", records)
	}
	return float64(to-from) / time.Since(begun).Seconds(), err
}

// await polls until the offset is at least `wanted`, and returns the offset. It fails if the offset stops advancing.
func (read offsetReader) await(ctx context.Context, wanted int64) (offset int64, err error) {
	const patience = 3 * time.Minute
	movedAt := time.Now()
	err = retry.Poll(ctx, 20*time.Millisecond, func() (bool, error) {
		now, err := read(ctx)
		if now > offset+1 { // a single new record may be just Debezium's heartbeat, which is not progress
			movedAt = time.Now()
		}
		offset = now
		if err == nil && time.Since(movedAt) > patience {
			err = fmt.Errorf("offset %d is not reached: it has been near %d for %s", wanted, offset, patience)
		}
		return offset >= wanted, err
	})
	return offset, err
}
