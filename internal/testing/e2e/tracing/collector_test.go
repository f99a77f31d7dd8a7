package tracing

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// collector is an OTLP endpoint that records the spans that it receives over HTTP.
type collector struct {
	url          string
	hangs, stuck atomic.Bool

	mu    sync.Mutex
	spans []span
}

func newCollector(t *testing.T) *collector {
	c := &collector{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		if c.hangs.Load() {
			c.stuck.Store(true)
			<-r.Context().Done()
			return
		}
		var request otlp.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &request); err != nil {
			t.Errorf("not OTLP: %v", err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				for _, s := range scope.Spans {
					c.spans = append(c.spans, span{s})
				}
			}
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *collector) all() []span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// lineage returns the spans from the trace's root down to s. It returns nil if an ancestor of s is not in all.
func lineage(all []span, s span) []span {
	line := []span{s}
	for len(line[0].ParentSpanId) > 0 {
		i := slices.IndexFunc(all, func(p span) bool {
			return slices.Equal(p.SpanId, line[0].ParentSpanId) && slices.Equal(p.TraceId, s.TraceId)
		})
		if i < 0 {
			return nil
		}
		line = slices.Insert(line, 0, all[i])
	}
	return line
}

type span struct{ *tracepb.Span }

func (s span) get(key string) (texts []string) {
	for _, attribute := range s.Attributes {
		if attribute.Key != key {
			continue
		}
		for _, value := range attribute.Value.GetArrayValue().GetValues() {
			texts = append(texts, value.GetStringValue())
		}
		if texts == nil {
			texts = []string{attribute.Value.GetStringValue()}
		}
	}
	return texts
}

func (s span) has(key, text string) bool { return slices.Contains(s.get(key), text) }
