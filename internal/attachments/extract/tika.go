package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// tikaClient sends Apache Tika the formats that tidelta cannot read. The operator chose the server, so no allow list applies.
type tikaClient struct {
	endpoint string
	client   *http.Client
}

// tikaPart is one element of Tika's /rmeta response: first the file itself, then its embedded files. The /tika endpoint would not
// do, because it streams, and so cannot report a failure once it has sent some text.
type tikaPart struct {
	Content      string          `json:"X-TIKA:content"`
	Exception    string          `json:"X-TIKA:EXCEPTION:container_exception"`
	LimitReached string          `json:"X-TIKA:EXCEPTION:write_limit_reached"`
	ParsedBy     json.RawMessage `json:"X-TIKA:Parsed-By"` // a name, or a list of names
}

func newTikaClient(base string, limits Limits) (*tikaClient, error) {
	u, err := url.Parse(base)
	if err != nil || usualPort[u.Scheme] == "" || u.Host == "" {
		return nil, errors.New("TIDELTA_TIKA_URL is not an http or https URL; write it like http://localhost:9998")
	}
	return &tikaClient{
		endpoint: u.JoinPath("rmeta", "text").String(),
		client: &http.Client{
			Transport:     directTransport(),
			Timeout:       limits.ParseTime,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func (t *tikaClient) read(ctx context.Context, data []byte, out *textBuffer) error {
	parts, err := t.request(ctx, data, out.limit)
	if err != nil {
		return err
	}
	document := parts[0]
	truncated := slices.ContainsFunc(parts, func(p tikaPart) bool { return p.LimitReached == "true" })
	switch {
	case strings.Contains(document.Exception, "EncryptedDocumentException"):
		return errNeedsPassword
	case document.Exception != "" && !truncated:
		return fail(Corrupt, "Tika cannot read it: %s", document.Exception)
	case bytes.Contains(document.ParsedBy, []byte("EmptyParser")):
		return fail(Unsupported, "Tika does not know its format")
	}
	for _, part := range parts {
		out.write(part.Content + "\n")
	}
	out.full = out.full || truncated
	return nil
}

func (t *tikaClient) request(ctx context.Context, data []byte, maxChars int) ([]tikaPart, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, t.endpoint, bytes.NewReader(data))
	if err != nil {
		return nil, networkFailure("Tika", err)
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("writeLimit", strconv.Itoa(maxChars))
	resp, err := t.client.Do(req)
	if err != nil {
		return nil, networkFailure("Tika", err)
	}
	defer resp.Body.Close()

	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusUnprocessableEntity:
		return nil, fail(Corrupt, "Tika cannot read it; it is damaged or needs a password")
	case http.StatusUnsupportedMediaType:
		return nil, fail(Unsupported, "Tika does not know its format")
	case http.StatusRequestEntityTooLarge:
		return nil, fail(Oversized, "it is larger than the Tika server accepts")
	default:
		return nil, fail(Unreachable, "Tika answers %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}

	const bytesPerChar = 6        // the longest that a character gets in JSON, as in \u00e9
	const metadataBytes = 4 << 20 // room for Tika's other fields
	maxBytes := bytesPerChar*int64(maxChars) + metadataBytes
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes+1))
	if err != nil {
		return nil, networkFailure("Tika", err)
	}
	if int64(len(body)) > maxBytes {
		return nil, fail(Oversized, "Tika's answer is larger than the limit of %s", byteSize(maxBytes))
	}
	// Check the format, or an unexpected response would look like a file with no text.
	var parts []tikaPart
	if json.Unmarshal(body, &parts) != nil || len(parts) == 0 || parts[0].ParsedBy == nil && parts[0].Exception == "" {
		return nil, fail(Unreachable, "the answer is not that of Tika 3; check TIDELTA_TIKA_URL")
	}
	return parts, nil
}
