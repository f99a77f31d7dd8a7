package search

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Meter is called with the size of an _msearch request, and before each read of a response. An error ends the call.
type Meter func(bytes int) error

type meterKey struct{}

// WithMeter returns a context whose calls report to meter, so that a caller can bound their memory.
func WithMeter(ctx context.Context, meter Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, meter)
}

func measure(ctx context.Context, bytes int) error {
	if meter, isSet := ctx.Value(meterKey{}).(Meter); isSet {
		return meter(bytes)
	}
	return nil
}

const (
	// smallestRead is the first buffer for a response of unknown length. The buffer grows as needed.
	smallestRead = 4 << 10
	// largestFirstRead caps the buffer that a Content-Length header can make us allocate.
	largestFirstRead = 64 << 20
)

func readBody(ctx context.Context, response *esapi.Response) (body []byte, err error) {
	length, _ := strconv.Atoi(response.Header.Get("Content-Length")) // 0 for a chunked response
	// The extra byte lets the first step reach the end of the body.
	step := min(max(length+1, smallestRead), largestFirstRead)
	for {
		if err := measure(ctx, step); err != nil {
			return nil, err
		}
		body = slices.Grow(body, step)
		for end := len(body) + step; len(body) < end; {
			read, err := response.Body.Read(body[len(body):end])
			body = body[:len(body)+read]
			if errors.Is(err, io.EOF) {
				return body, nil
			}
			if err != nil {
				return nil, unanswered(ctx, err)
			}
		}
		step = len(body) / 2
	}
}
