package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// tikaClient reads the formats that are not built in. The operator chose its
// server, so the allow-list does not apply; it follows no redirect.
type tikaClient struct {
	endpoint string
	client   *http.Client
}

// tikaReply is the JSON form of an answer. The plain form is streamed, and so
// cannot report a failure that comes after the first words.
type tikaReply struct {
	Content      string `json:"X-TIKA:content"`
	Exception    string `json:"X-TIKA:EXCEPTION:container_exception"`
	LimitReached string `json:"X-TIKA:EXCEPTION:write_limit_reached"`
	// ParsedBy is one name or a list of them.
	ParsedBy json.RawMessage `json:"X-TIKA:Parsed-By"`
}

func newTikaClient(base string, limits Limits) (*tikaClient, error) {
	u, err := url.Parse(base)
	if err != nil || usualPort[u.Scheme] == "" || u.Host == "" {
		return nil, errors.New("TIDELTA_TIKA_URL is not an http or https URL; write it like http://localhost:9998")
	}
	return &tikaClient{
		endpoint: u.JoinPath("tika", "text").String(),
		client: &http.Client{
			Transport:     directTransport(),
			Timeout:       limits.ParseTime,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func (t *tikaClient) read(ctx context.Context, data []byte, out *textBuffer) error {
	reply, err := t.ask(ctx, data, out.limit)
	if err != nil {
		return err
	}
	truncated := reply.LimitReached == "true"
	switch {
	case strings.Contains(reply.Exception, "EncryptedDocumentException"):
		return needsPassword()
	case reply.Exception != "" && !truncated:
		return fail(Corrupt, "Tika cannot read it: %s", reply.Exception)
	case bytes.Contains(reply.ParsedBy, []byte("EmptyParser")):
		return fail(Unsupported, "Tika does not know its format")
	}
	out.write(reply.Content)
	out.full = out.full || truncated
	return nil
}

func (t *tikaClient) ask(ctx context.Context, data []byte, maxChars int) (tikaReply, error) {
	var reply tikaReply
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, t.endpoint, bytes.NewReader(data))
	if err != nil {
		return reply, networkFailure("Tika", err)
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("writeLimit", strconv.Itoa(maxChars))
	resp, err := t.client.Do(req)
	if err != nil {
		return reply, networkFailure("Tika", err)
	}
	defer resp.Body.Close()

	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusUnprocessableEntity:
		return reply, fail(Corrupt, "Tika cannot read it; it is damaged or needs a password")
	case http.StatusUnsupportedMediaType:
		return reply, fail(Unsupported, "Tika does not know its format")
	case http.StatusRequestEntityTooLarge:
		return reply, fail(Oversized, "it is larger than the Tika server accepts")
	default:
		return reply, fail(Unreachable, "Tika answers %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}

	// JSON takes up to six bytes for a character, and metadata comes on top.
	maxBytes := 6*int64(maxChars) + 4<<20
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBytes+1))
	if err != nil {
		return reply, networkFailure("Tika", err)
	}
	if int64(len(body)) > maxBytes {
		return reply, fail(Oversized, "Tika's answer is larger than the limit of %s", byteSize(maxBytes))
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return reply, fail(Unreachable, "the answer is not Tika's; check TIDELTA_TIKA_URL")
	}
	return reply, nil
}
