package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxRedirects   = 10               // as in net/http's default policy
	connectTimeout = 10 * time.Second // frees a worker soon if a host is down
	idleTimeout    = time.Minute      // long enough for a rebuild to reuse one connection for many downloads
)

type webSource struct {
	hosts    allowList
	client   *http.Client
	maxBytes int64
}

func newWebSource(hosts allowList, limits Limits) *webSource {
	client := &http.Client{Transport: directTransport(), Timeout: limits.FetchTime, CheckRedirect: guardRedirects(hosts.check)}
	return &webSource{hosts: hosts, client: client, maxBytes: limits.FileBytes}
}

func guardRedirects(check func(*url.URL) error) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return fail(Refused, "it redirects more than %d times", maxRedirects)
		}
		next.Header.Del("Referer") // a Referer would leak the previous URL, which may contain a signature
		err := check(next.URL)
		if err == nil {
			return nil
		}
		cause := err.Error()
		if refusal, ok := errors.AsType[*Failure](err); ok {
			cause = refusal.Cause
		}
		return fail(Refused, "it redirects, and %s", cause)
	}
}

// directTransport ignores HTTP_PROXY and the like, so that it connects only to the host that passed the allow list.
func directTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     idleTimeout,
		// With compression, GET and HEAD often return different ETags, so an unchanged file would look changed.
		DisableCompression: true,
	}
}

func (s *webSource) version(ctx context.Context, loc Location) (string, error) {
	resp, err := s.request(ctx, http.MethodHead, loc)
	if err != nil {
		return "", err
	}
	resp.Body.Close()
	return webVersion(resp.Header), nil
}

func (s *webSource) fetch(ctx context.Context, loc Location) (Content, error) {
	resp, err := s.request(ctx, http.MethodGet, loc)
	if err != nil {
		return Content{}, err
	}
	defer resp.Body.Close()
	if resp.ContentLength > s.maxBytes {
		return Content{}, tooLarge(s.maxBytes)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, s.maxBytes+1))
	if err != nil {
		return Content{}, networkFailure("the web server", err)
	}
	if int64(len(data)) > s.maxBytes {
		return Content{}, tooLarge(s.maxBytes)
	}
	return Content{Data: data, Version: webVersion(resp.Header), MIME: cmp.Or(resp.Header.Get("Content-Type"), loc.MIME)}, nil
}

func (s *webSource) request(ctx context.Context, method string, loc Location) (*http.Response, error) {
	// Escape spaces as browsers do, since a shop's URLs may contain them.
	req, err := http.NewRequestWithContext(ctx, method, strings.ReplaceAll(loc.path(), " ", "%20"), nil)
	if err != nil {
		return nil, fail(Refused, "it is not a valid URL")
	}
	if err := s.hosts.check(req.URL); err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "tidelta")
	resp, err := s.client.Do(req)
	if err != nil {
		return nil, networkFailure("the web server", err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	resp.Body.Close()
	if method == http.MethodHead { // retry with GET, since signed URLs and download scripts often refuse HEAD
		return s.request(ctx, http.MethodGet, loc)
	}
	kind, code := Missing, resp.StatusCode
	if code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests {
		kind = Unreachable
	}
	return nil, fail(kind, "the web server answers %d %s", code, http.StatusText(code))
}

// webVersion returns the ETag or Last-Modified header. The value is quoted, because it may not be valid UTF-8.
func webVersion(h http.Header) string {
	if validator := cmp.Or(h.Get("ETag"), h.Get("Last-Modified")); validator != "" {
		return fmt.Sprintf("%+q", validator)
	}
	return ""
}

func networkFailure(peer string, err error) error {
	if refusal, ok := errors.AsType[*Failure](err); ok {
		return refusal
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fail(Unreachable, "no complete answer from %s: %v", peer, err)
}
