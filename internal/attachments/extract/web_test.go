package extract

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

func forbiddenServer(t *testing.T) string {
	url, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a forbidden server was called") })
	return url
}

func TestNoHostIsAllowedByDefault(t *testing.T) {
	wantSourceFailure(t, newExtractor(t, Options{}), Location{Path: forbiddenServer(t)}, Refused, "TIDELTA_ATTACHMENT_HOSTS")
}

func TestAllowListMatchesWholeNamesAndPorts(t *testing.T) {
	list, err := parseAllowList([]string{" Docs.Example.com", "*.cdn.example", "files.example:8443", "[::1]:81", ""})
	must(t, err)
	for raw, want := range map[string]bool{
		"https://DOCS.example.com/a":             true,
		"http://docs.example.com:80/a":           true,
		"https://eu.cdn.example/a":               true,
		"https://files.example:8443/a":           true,
		"http://[::1]:81/a":                      true,
		"http://docs.example.com:9200/a":         false,
		"ftp://docs.example.com/a":               false,
		"https://docs.example.com.other.example": false,
		"https://docs.example.com@other.example": false,
		"https://mydocs.example.com/a":           false,
		"https://cdn.example/a":                  false,
		"https://mycdn.example/a":                false,
		"https://files.example/a":                false,
		"http://[::1%25.cdn.example]/a":          false,
	} {
		u, err := url.Parse(raw)
		must(t, err)
		if err := list.check(u); (err == nil) != want {
			t.Errorf("%s: got %v, want allowed = %v", raw, err, want)
		}
	}
}

func TestBadOptionsAreRejectedWithoutQuotingPasswords(t *testing.T) {
	for _, opts := range []Options{
		{AllowedHosts: []string{"https://ann:s3cret@docs.example.com"}},
		{AllowedHosts: []string{"docs.example.com/manuals"}},
		{AllowedHosts: []string{"*"}},
		{TikaURL: "ann:s3cret@localhost:9998"},
		{Limits: Limits{TextBytes: -1}},
		{Limits: Limits{PDFMemoryBytes: 5 << 30}},
	} {
		if _, err := New(opts); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v: got %v", opts, err)
		}
	}
}

func TestRedirectsAreFollowedOnlyToAllowedHosts(t *testing.T) {
	forbidden := forbiddenServer(t)
	cdn, cdnHost := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "guide"+r.Referer())
	})
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		targets := map[string]string{"/User Guide.PDF": cdn, "/out": forbidden, "/loop": "/loop", "/file": "file:///guide.pdf"}
		http.Redirect(w, r, targets[r.URL.Path], http.StatusFound)
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host, cdnHost}})

	content, err := e.Fetch(t.Context(), Location{Path: strings.ToUpper(site) + `\User Guide.PDF?key=a b`})
	if err != nil || string(content.Data) != "guide" {
		t.Errorf("got %q, %v", content.Data, err)
	}
	wantSourceFailure(t, e, Location{Path: site + "/out"}, Refused, "redirects, and host")
	wantSourceFailure(t, e, Location{Path: site + "/loop"}, Refused, "more than 10")
	wantSourceFailure(t, e, Location{Path: site + "/file"}, Refused, "only http")
}

func TestRedirectIsRefusedWhateverErrorItsCheckGives(t *testing.T) {
	guard := guardRedirects(func(*url.URL) error { return errors.New("the check broke") })
	next := httptest.NewRequest(http.MethodGet, "/guide", nil)
	wantFailure(t, guard(next, nil), Refused, "redirects, and the check broke")
}

// This test inspects the HTTP transports directly. A real request would prove nothing, since Go never uses a proxy for localhost.
func TestProxySettingsOfTheEnvironmentAreIgnored(t *testing.T) {
	e := newExtractor(t, Options{TikaURL: forbiddenServer(t)})
	for _, client := range []*http.Client{e.web.client, e.tika.client} {
		if client.Transport.(*http.Transport).Proxy != nil {
			t.Error("the transport has a proxy")
		}
	}
}

func TestUntrustedCertificateIsNotAccepted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	e := newExtractor(t, Options{AllowedHosts: []string{server.Listener.Addr().String()}})
	wantSourceFailure(t, e, Location{Path: server.URL}, Unreachable, "certificate")
}

func TestStatusDecidesBetweenMissingAndTransient(t *testing.T) {
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(code)
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host}})
	for code, kind := range map[string]Kind{"403": Missing, "404": Missing, "410": Missing, "408": Unreachable, "429": Unreachable, "503": Unreachable} {
		wantSourceFailure(t, e, Location{Path: site + "/" + code}, kind, code)
	}
}

func TestBrokenAndStalledDownloadsAreTransient(t *testing.T) {
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
		if r.URL.Path == "/stall" {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	})
	_, err := newExtractor(t, Options{AllowedHosts: []string{host}}).Fetch(t.Context(), Location{Path: site})
	wantFailure(t, err, Unreachable, "unexpected EOF")

	impatient := newExtractor(t, Options{AllowedHosts: []string{host}, Limits: Limits{FetchTime: 50 * time.Millisecond}})
	_, err = impatient.Fetch(t.Context(), Location{Path: site + "/stall"})
	wantFailure(t, err, Unreachable, "no complete answer")
}

func TestEndlessDownloadStopsAtTheLimit(t *testing.T) {
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/declared" {
			w.Header().Set("Content-Length", "99999999")
		}
		for {
			if _, err := w.Write(make([]byte, 4096)); err != nil {
				return
			}
		}
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host}, Limits: Limits{FileBytes: 1 << 20}})
	for _, path := range []string{"/declared", "/chunked"} {
		_, err := e.Fetch(t.Context(), Location{Path: site + path})
		wantFailure(t, err, Oversized, "1 MiB")
	}
}

func TestURLVersionIsTheServersValidator(t *testing.T) {
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/get-only" && r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		for name, values := range r.URL.Query() {
			w.Header().Set(name, values[0])
		}
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host}})
	for path, want := range map[string]string{
		"/?ETag=one&Last-Modified=Monday": `"one"`,
		"/?Last-Modified=Monday":          `"Monday"`,
		"/get-only?ETag=two":              `"two"`,
		"/":                               "",
	} {
		version, err := e.Version(t.Context(), Location{Path: site + path})
		must(t, err)
		content, err := e.Fetch(t.Context(), Location{Path: site + path})
		must(t, err)
		if version != want || content.Version != want {
			t.Errorf("%s: got %q and %q, want %q", path, version, content.Version, want)
		}
	}
}

func TestPasswordIsSentButNeverShown(t *testing.T) {
	site, host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/drop":
			panic(http.ErrAbortHandler)
		case r.URL.Path == "/bad-redirect":
			w.Header().Set("Location", "http://ann:s3cret@"+r.Host+"/%zz")
			w.WriteHeader(http.StatusFound)
		case r.URL.Path != "/guide" || password != "s3cret":
			http.NotFound(w, r)
		}
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host}})
	_, err := e.Fetch(t.Context(), Location{Path: "http://ann:s3cret@" + host + "/guide"})
	must(t, err)

	for _, path := range []string{
		"http://ann:s3cret@" + host + "/absent",
		"http://ann:s3cret@" + host + "/drop",
		"http://ann:s3cret@" + host + "/%zz",
		"http://ann:s3cret/more@" + host,
		"http://ann:53535/more@" + host,
		"http://ann:s3cret?more@" + host,
		"ftp://ann:s3cret@" + host,
		site + "/drop?key=s3cret",
		site + "/drop?user=ann@example.com&key=s3cret",
		site + "/bad-redirect",
	} {
		loc := Location{Path: path}
		_, err := e.Fetch(t.Context(), loc)
		if err == nil {
			t.Fatalf("%s was fetched", path)
		}
		if shown := loc.String() + " " + err.Error(); strings.Contains(shown, "s3cret") || strings.Contains(shown, "ann:") {
			t.Errorf("a secret is in %q", shown)
		}
	}
}

func TestCancellingIsNotTheAttachmentsFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	site, host := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	e := newExtractor(t, Options{AllowedHosts: []string{host}})
	_, fetchErr := e.Fetch(ctx, Location{Path: site})
	_, textErr := e.Text(ctx, Content{Data: fixture(t, "manual.docx")})
	for _, err := range []error{fetchErr, textErr} {
		wantFailure(t, err, Unreachable, "interrupted")
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%v does not wrap the cancellation", err)
		}
	}
}
