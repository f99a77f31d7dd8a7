package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tidelta/internal/telemetry"
	"tidelta/internal/web/query"
)

func (a *app) queryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "query",
		Short: "Serve the Query API to a storefront",
		Long: "Answers a storefront's calls from the indexes alone: it needs neither the database nor Kafka.\n" +
			"It keeps no state, so start as many as you like behind a load balancer.",
		Example: "  tidelta query\n  tidelta query --query-listen :30900 --query-origins https://shop.example",
		PreRunE: needs(a.engine, a.oneEngine),
		RunE: func(command *cobra.Command, _ []string) error {
			if os.Getenv("GOMEMLIMIT") == "" {
				debug.SetMemoryLimit(query.HeapLimit)
			}
			tracer, stop := telemetry.NewTracer(command.Context(), a.telemetryConfig())
			defer stop()
			server, err := query.NewServer(a.settings.query, query.New(a.Engine, a.settings.env), tracer)
			if err != nil {
				return asUsage(err)
			}
			listener, err := server.Listen()
			if err != nil {
				return asUsage(err)
			}
			return server.Serve(command.Context(), listener)
		},
	}
}
