package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.44.0"
	"golang.org/x/time/rate"
)

// newProvider returns nil unless an endpoint or an exporter is asked for. The SDK reads the other
// OTEL_* variables itself. Its queue drops spans when it is full, so it never waits for a collector.
func newProvider(ctx context.Context, config Config) (*sdktrace.TracerProvider, error) {
	// The SDK's own log quotes a header that it cannot parse, and that may be a key.
	otel.SetLogger(logr.Discard())
	seldom := &rate.Sometimes{Interval: 5 * time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() { slog.Warn("tracing fails; indexing does not depend on it", "error", err) })
	}))

	exporter, err := newExporter(ctx)
	if exporter == nil || err != nil {
		return nil, err
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName("tidelta"), semconv.ServiceVersion(config.Version),
			semconv.ServiceInstanceID(config.Instance), semconv.DeploymentEnvironmentNameKey.String(config.Env)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES must be key=value pairs, separated by commas: %w", err)
	}
	return sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(exporter)), nil
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	endpoint, exporter := otlpVariable("ENDPOINT"), strings.ToLower(variable("OTEL_TRACES_EXPORTER"))
	switch {
	case strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return nil, nil
	case exporter != "" && exporter != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER must be otlp or none, not %q", exporter)
	}
	// Given what it cannot parse, the SDK would send to its default address instead.
	if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be URLs, as http://collector:4318")
	}
	switch protocol := otlpVariable("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc, not %q", protocol)
	}
}

func otlpVariable(name string) string {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_"+name), variable("OTEL_EXPORTER_OTLP_"+name))
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
