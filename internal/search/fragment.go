package search

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Fragment is a piece of encoded JSON that many search bodies can share. It is never copied, so it may be large. Marshalling a
// body writes only a placeholder for the fragment, and SearchAll substitutes the JSON as it sends the request.
type Fragment struct {
	placeholder []byte
	pieces      [][]byte
}

// placeholderStart is random and never leaves the process, so a shopper's search text cannot imitate a placeholder.
var placeholderStart = []byte(`"` + rand.Text())

// NewFragment makes a fragment from one line of JSON. inner lists the fragments whose placeholders occur in the JSON.
func NewFragment(encoded []byte, inner ...*Fragment) *Fragment {
	return &Fragment{slices.Concat(placeholderStart, []byte(rand.Text()+`"`)), splice(encoded, inner)}
}

// MarshalJSON returns the fragment's placeholder.
func (f *Fragment) MarshalJSON() ([]byte, error) { return f.placeholder, nil }

// splice cuts JSON at each placeholder, and inserts the pieces of the placeholder's fragment.
func splice(encoded []byte, fragments []*Fragment) (pieces [][]byte) {
	for {
		at := bytes.Index(encoded, placeholderStart)
		if at < 0 {
			return append(pieces, encoded)
		}
		found := slices.IndexFunc(fragments, func(f *Fragment) bool { return bytes.HasPrefix(encoded[at:], f.placeholder) })
		if found < 0 {
			panic("a search holds a fragment that it does not list")
		}
		pieces = append(append(pieces, encoded[:at]), fragments[found].pieces...)
		encoded = encoded[at+len(fragments[found].placeholder):]
	}
}

// splicedSearches is an _msearch request with its body in pieces, so that fragments are not copied.
type splicedSearches [][]byte

func (s splicedSearches) Do(ctx context.Context, transport esapi.Transport) (*esapi.Response, error) {
	request := esapi.MsearchRequest{Body: bytes.NewReader(s[0])}
	if len(s) == 1 {
		return request.Do(ctx, transport)
	}
	return request.Do(ctx, withBody{transport, s})
}

// withBody is a transport that sends `pieces` as the body. It sets GetBody, so that failover and AWS signing can reread the body.
type withBody struct {
	esapi.Transport
	pieces [][]byte
}

func (w withBody) Perform(request *http.Request) (*http.Response, error) {
	open := func() io.ReadCloser { return io.NopCloser(new(net.Buffers(slices.Clone(w.pieces)))) }
	request.Body, request.ContentLength = open(), 0
	request.GetBody = func() (io.ReadCloser, error) { return open(), nil }
	for _, piece := range w.pieces {
		request.ContentLength += int64(len(piece))
	}
	return w.Transport.Perform(request)
}
