package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/sample"
	"tidelta/sql"
)

type servers struct {
	postgres    *pgxpool.Pool
	postgresURL url.URL
	kafka       *kadm.Client
	engine      engine
	templates   map[string]bool
}

func connect(ctx context.Context) (s servers, err error) {
	if os.Getenv("BENCH_TIDELTA") == "" {
		return s, errors.New("start the benchmarks with `make bench` or scripts/bench")
	}
	address, err := url.Parse(os.Getenv("TIDELTA_DATABASE_URL"))
	if err != nil {
		return s, err
	}
	kafka, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(os.Getenv("TIDELTA_KAFKA_BROKERS"), ",")...))
	if err != nil {
		return s, err
	}
	s = servers{postgresURL: *address, kafka: kadm.NewClient(kafka), templates: map[string]bool{}}
	s.engine, err = newEngine(os.Getenv("TIDELTA_SEARCH_URL"))
	if err != nil {
		return s, err
	}
	s.postgres, err = pgxpool.New(ctx, address.String())
	return s, err
}

func (s *servers) describe(ctx context.Context) (string, error) {
	var postgres string
	if err := s.postgres.QueryRow(ctx, "SHOW server_version").Scan(&postgres); err != nil {
		return "", err
	}
	engine, err := s.engine.Identify(ctx)
	return fmt.Sprintf("%d cores of %s, %s, PostgreSQL %s, %s",
		runtime.NumCPU(), procValue("/proc/cpuinfo", "model name"), runtime.Version(), postgres, engine.Version), err
}

func (s *servers) databaseURL(name string) string {
	address := s.postgresURL
	address.Path = name
	return address.String()
}

// The template method returns the name of a PostgreSQL template database, from which benchmark shops are copied.
// If the database does not exist yet, it is created, and `fill` inserts its rows.
func (s *servers) template(ctx context.Context, name string, fill func(*pgx.Conn) error) (string, error) {
	s.templates[name] = true
	err := s.postgres.QueryRow(ctx, "SELECT FROM pg_database WHERE datname = $1", name).Scan()
	if !errors.Is(err, pgx.ErrNoRows) {
		return name, err
	}
	// Build the database under a draft name and rename it at the end, so that an interruption leaves no half-made template.
	draft := name + "_draft"
	log.Printf("generating %s", name)
	if err := s.exec(ctx, "DROP DATABASE IF EXISTS "+draft+" WITH (FORCE)", "CREATE DATABASE "+draft); err != nil {
		return "", err
	}
	conn, err := pgx.Connect(ctx, s.databaseURL(draft))
	if err != nil {
		return "", err
	}
	err = fill(conn)
	if err == nil {
		_, err = conn.Exec(ctx, "VACUUM (FREEZE)") // otherwise autovacuum would run during a measurement
	}
	if err := errors.Join(err, conn.Close(ctx)); err != nil {
		return "", err
	}
	return name, s.exec(ctx, "ALTER DATABASE "+draft+" RENAME TO "+name)
}

func (s *servers) sampleTemplate(ctx context.Context, shape sample.Shape) (string, error) {
	return s.template(ctx, fmt.Sprintf("bench_sample_%d_%d_%d_%d", shape.Entries, shape.Languages, shape.Catalogs, shape.Contracts), func(conn *pgx.Conn) error {
		db, err := sql.Open(ctx, sql.Config{URL: conn.Config().ConnString()})
		if err != nil {
			return err
		}
		defer db.Close()
		return sample.Fill(ctx, db, shape)
	})
}

func (s *servers) dropTemplates(ctx context.Context) (err error) {
	for name := range s.templates {
		err = errors.Join(err, s.exec(ctx, "DROP DATABASE IF EXISTS "+name))
	}
	return err
}

func (s *servers) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.postgres.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

func (s *servers) remove(ctx context.Context, name string) error {
	topics, err := s.kafka.ListTopics(ctx)
	var ours []string
	for topic := range topics {
		if strings.Contains(topic, name) {
			ours = append(ours, topic)
		}
	}
	if len(ours) > 0 {
		_, err = s.kafka.DeleteTopics(ctx, ours...)
		_, _ = s.kafka.DeleteGroups(ctx, ours...) // an error is harmless, since Kafka expires empty groups
	}
	indexes, listErr := s.engine.UUIDs(ctx, "*"+name+"*")
	for index := range indexes {
		err = errors.Join(err, s.engine.DeleteIndex(ctx, index))
	}
	return errors.Join(err, listErr, s.exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"))
}
