package telemetry

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tidelta/internal/testing/testbed"
)

func TestATracingSettingThatWeCannotUseIsAWarning(t *testing.T) {
	received := make(chan string, 1)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { received <- r.Header.Get("Content-Type") }))
	defer collector.Close()
	defer slog.SetDefault(slog.Default())

	const protobuf = "application/x-protobuf"
	for _, c := range []struct {
		variable, value string
		warns           bool
		sends           string
	}{
		{"OTEL_TRACES_EXPORTER", "otlp, console", true, protobuf},
		{"OTEL_TRACES_EXPORTER", "zipkin", true, protobuf},
		{"OTEL_TRACES_EXPORTER", "None", false, ""},
		{"OTEL_EXPORTER_OTLP_PROTOCOL", "http/json", false, "application/json"},
		{"OTEL_EXPORTER_OTLP_PROTOCOL", "thrift", true, protobuf},
		{"OTEL_EXPORTER_OTLP_ENDPOINT", strings.TrimPrefix(collector.URL, "http://"), true, ""},
		{"OTEL_RESOURCE_ATTRIBUTES", "team=search,shop", true, protobuf},
	} {
		t.Run(c.variable+" "+c.value, func(t *testing.T) {
			var log strings.Builder
			slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
			t.Setenv(c.variable, c.value)
			if provider := newProvider(t.Context(), Config{}); provider != nil {
				_, span := provider.Tracer("").Start(t.Context(), "a span")
				span.End()
				testbed.Must(t, provider.Shutdown(t.Context()))
			}
			var sent string
			if len(received) > 0 {
				sent = <-received
			}
			if sent != c.sends || strings.Contains(log.String(), c.variable) != c.warns {
				t.Errorf("sent %q and logged %q; want %q, and a warning: %t", sent, log.String(), c.sends, c.warns)
			}
		})
	}
}
