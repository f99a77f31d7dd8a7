package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// NewTracer is for a process that has no Recorder. It exports spans if the OTEL_* variables say where
// to, and stop sends those that are left.
func NewTracer(ctx context.Context, config Config) (tracer trace.Tracer, stop func()) {
	provider := newProvider(ctx, config)
	if provider == nil {
		return noop.Tracer{}, func() {}
	}
	return provider.Tracer("tidelta", trace.WithInstrumentationVersion(config.Version)), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		_ = provider.Shutdown(ctx) // spans that it cannot export are lost
	}
}
