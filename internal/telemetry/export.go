package telemetry

import (
	"cmp"
	"context"
	"errors"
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
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"golang.org/x/time/rate"
)

// NewTracer returns a tracer that exports spans if the OTEL_* variables ask for it. Call stop to flush the spans.
func NewTracer(ctx context.Context, config Config) (tracer trace.Tracer, stop func()) {
	provider := newProvider(ctx, config)
	if provider == nil {
		return noop.Tracer{}, func() {}
	}
	return provider.Tracer("tidelta", trace.WithInstrumentationVersion(config.Version)), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
		defer cancel()
		_ = provider.Shutdown(ctx)
	}
}

// An invalid OTEL_* setting only logs a warning, as OpenTelemetry requires. If the collector is slow, the SDK drops spans.
func newProvider(ctx context.Context, config Config) *sdktrace.TracerProvider {
	// Silence the OpenTelemetry SDK's log. It quotes any header that it cannot parse, and the header may contain an API key.
	otel.SetLogger(logr.Discard())
	const warningInterval = 5 * time.Minute // keeps an unreachable trace collector from flooding the log
	seldom := &rate.Sometimes{Interval: warningInterval}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() { slog.Warn("tracing fails; indexing does not depend on it", "error", err) })
	}))

	exporter, err := newExporter(ctx)
	if err != nil {
		slog.Warn("tracing is off; indexing does not depend on it", "error", err)
	}
	if exporter == nil || err != nil {
		return nil
	}
	// Even with an error, resource.New returns the attributes that it could parse.
	service, err := resource.New(ctx,
		resource.WithAttributes(semconv.ServiceName("tidelta"), semconv.ServiceVersion(config.Version),
			semconv.ServiceInstanceID(config.Instance), semconv.DeploymentEnvironmentNameKey.String(config.Env)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		slog.Warn("ignoring what is not key=value in OTEL_RESOURCE_ATTRIBUTES", "error", err)
	}
	return sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithBatcher(exporter))
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	endpoint := otlpVariable("ENDPOINT")
	if strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") || !wantsOTLP(endpoint != "") {
		return nil, nil
	}
	// If the SDK could not parse the endpoint, it would send the spans to its default address instead.
	if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be URLs, as http://collector:4318")
	}
	encoding := otlptracehttp.EncodingProtobuf
	switch protocol := strings.ToLower(otlpVariable("PROTOCOL")); protocol {
	case "grpc":
		return otlptracegrpc.New(ctx)
	case "http/json":
		encoding = otlptracehttp.EncodingJSON
	case "", "http/protobuf":
	default:
		slog.Warn("ignoring OTEL_EXPORTER_OTLP_PROTOCOL, which must be http/protobuf, http/json or grpc", "value", protocol)
	}
	return otlptracehttp.New(ctx, otlptracehttp.WithEncoding(encoding))
}

// wantsOTLP reports whether to export spans. If OTEL_TRACES_EXPORTER lists neither "otlp" nor "none", byDefault decides.
func wantsOTLP(byDefault bool) bool {
	var otlp, none bool
	for name := range strings.SplitSeq(strings.ToLower(variable("OTEL_TRACES_EXPORTER")), ",") {
		switch name := strings.TrimSpace(name); name {
		case "":
		case "otlp":
			otlp = true
		case "none":
			none = true
		default:
			slog.Warn("ignoring an exporter in OTEL_TRACES_EXPORTER: only otlp and none are supported", "value", name)
		}
	}
	return otlp || byDefault && !none
}

func otlpVariable(name string) string {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_"+name), variable("OTEL_EXPORTER_OTLP_"+name))
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
