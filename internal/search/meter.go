package search

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Meter is called with the size of each _msearch body and each response buffer. If it returns an error, the request is abandoned.
type Meter func(bytes int) error

type meterKey struct{}

// WithMeter returns a context whose requests to the engine report their memory use to meter.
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
	// smallestRead is the initial buffer size for a response of unknown length.
	smallestRead = 4 << 10
	// largestFirstRead caps the initial buffer for a response, however large its Content-Length header is.
	largestFirstRead = 64 << 20
)

func readBody(ctx context.Context, response *esapi.Response) (body []byte, err error) {
	length, _ := strconv.Atoi(response.Header.Get("Content-Length")) // 0 for a chunked response
	// Allow one byte more than Content-Length, so that the read reaches EOF without growing the buffer.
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
