package main

import (
	"context"

	"github.com/spf13/cobra"

	"tidelta/internal/attachments/extract"
	"tidelta/internal/control/clusters"
	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

type app struct {
	settings settings
	parsed   bool // the flags and settings were valid
	asJSON   bool
	status.Pipeline
}

// A need opens a client or checks a condition before a command runs.
type need func(context.Context) error

func needs(all ...need) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		for _, meet := range all {
			if err := meet(command.Context()); err != nil {
				return err
			}
		}
		return nil
	}
}

func (a *app) database(ctx context.Context) (err error) {
	if a.settings.database.URL == "" {
		return missing("database-url", "the Commerce database, as postgres://user:password@host:5432/database")
	}
	a.Env, a.Custom = a.settings.env, a.settings.documents.Extensions.CustomQueries()
	a.DB, err = shop.Open(ctx, a.settings.database)
	return asUsage(err)
}

func (a *app) kafka(ctx context.Context) (err error) {
	if len(a.settings.kafka.Brokers) == 0 {
		return missing("kafka-brokers", "Kafka's brokers, as host:9092")
	}
	if err := a.settings.security.secureKafka(ctx, &a.settings.kafka); err != nil {
		return err
	}
	a.Kafka, err = producer.New(a.settings.kafka)
	return asUsage(err)
}

func (a *app) engine(ctx context.Context) (err error) {
	if a.settings.engine.URL == "" {
		return missing("search-url", "Elasticsearch or OpenSearch, as http://host:9200")
	}
	if err := a.settings.security.secureEngine(ctx, &a.settings.engine); err != nil {
		return err
	}
	a.Engine, err = search.New(a.settings.engine)
	return asUsage(err)
}

func (a *app) deltas(context.Context) error {
	if a.settings.deltas == "" {
		return missing("deltas", "own, to take the delta rows and so blind any other indexer; share, to leave them to it; or mirror, to follow Db2 or Oracle")
	}
	return nil
}

func (a *app) attachments(context.Context) error {
	_, err := extract.New(a.settings.instance.Attachments)
	return asUsage(err)
}

// The installed method checks the tidelta schema's version and env. If a Kafka or engine client is open, it also checks that
// the client reaches the cluster that the database has recorded.
func (a *app) installed(ctx context.Context) error {
	if _, err := state.ReadInstallation(ctx, a.DB, a.Env); err != nil {
		return err
	}
	return a.Servers().Check(ctx)
}

// engineIfSet opens the engine's client if the engine's URL is set, so that later checks can detect a URL of the wrong cluster.
func (a *app) engineIfSet(ctx context.Context) error {
	_ = a.engine(ctx) // on an error, a.Engine stays nil
	return nil
}

// sameClusters fails if Kafka or the engine is not the cluster that the database recorded. A server that is down passes.
func (a *app) sameClusters(ctx context.Context) error { return a.Servers().Glance(ctx) }

func (a *app) oneEngine(ctx context.Context) error { return clusters.RequireOneEngine(ctx, a.Engine) }

func (a *app) tables(ctx context.Context) error {
	if err := shop.RequireTables(ctx, a.DB); err != nil {
		return err
	}
	return a.builder().CheckCustom(ctx, a.DB)
}

func (a *app) builder() *index.Builder { return index.New(a.settings.documents) }

func (a *app) close() {
	if a.Kafka != nil {
		a.Kafka.Close()
	}
	if a.DB != nil {
		a.DB.Close()
	}
}
