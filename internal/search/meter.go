package search

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Meter is told the size of a request to _msearch, and of each part of a reply before that is read.
// If it returns an error, the call ends with that error.
type Meter func(bytes int) error

type meterKey struct{}

// WithMeter lets a caller bound the memory that its calls take.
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
	// smallestRead is the first step in which a reply of unknown length is read.
	smallestRead = 4 << 10
	// largestFirstRead is the most that is set aside on the word of a header alone.
	largestFirstRead = 64 << 20
)

// readBody reads a reply in steps, and asks the meter before each.
func readBody(ctx context.Context, response *esapi.Response) (body []byte, err error) {
	length, _ := strconv.Atoi(response.Header.Get("Content-Length")) // 0 if the reply comes in chunks
	// One byte more than the length leaves room to see the end.
	for step := min(max(length+1, smallestRead), largestFirstRead); ; step = len(body) / 2 {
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
	}
}
