// Package extract turns a product's attachment into searchable text.
//
// The work comes in three steps of rising cost, so that a caller with a cache
// can stop early: Version asks whether the source changed, Fetch reads and
// hashes it, and Text parses it. Every error of those three is a *Failure.
package extract

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// Options configure an Extractor. The zero value reads no file and no URL.
type Options struct {
	// Root is the folder that holds each store's directory.
	Root string
	// AllowedHosts are the only hosts fetched from: "host" for ports 80 and
	// 443, "host:port", or either with a leading "*." for subdomains.
	AllowedHosts []string
	// TikaURL, if set, is the Tika server for formats that are not built in.
	TikaURL string
	Limits  Limits
}

// Content is what a source held when it was fetched.
type Content struct {
	Data   []byte
	SHA256 [sha256.Size]byte
	// Version is what Extractor.Version answers until the source changes.
	Version string
	// MIME is the type claimed by the web server or else by the Location.
	MIME string
}

// Text is valid UTF-8 in NFC, with no control character but line feed.
type Text struct {
	// Body is empty for a document without text, such as a scan.
	Body string
	// Truncated says that Body stops at Limits.TextBytes.
	Truncated bool
}

// An Extractor is safe for concurrent use.
type Extractor struct {
	limits Limits
	files  fileSource
	web    *webSource
	pdf    *pdfEngine
	tika   *tikaClient // nil without a TikaURL
}

// New checks the options. It touches no disk or network: a source that is down
// must not keep the indexer from starting.
func New(opts Options) (*Extractor, error) {
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	hosts, err := parseAllowList(opts.AllowedHosts)
	if err != nil {
		return nil, err
	}
	e := &Extractor{
		limits: limits,
		files:  newFileSource(opts.Root, limits),
		web:    newWebSource(hosts, limits),
		pdf:    newPDFEngine(limits),
	}
	if opts.TikaURL != "" {
		if e.tika, err = newTikaClient(opts.TikaURL, limits); err != nil {
			return nil, err
		}
	}
	return e, nil
}

type source interface {
	version(context.Context, Location) (string, error)
	fetch(context.Context, Location) (Content, error)
}

func (e *Extractor) sourceOf(loc Location) source {
	if loc.IsURL() {
		return e.web
	}
	return e.files
}

// Version returns a token that changes when the source does, without reading
// the content. It is empty when a web server offers none; then only Fetch can
// tell.
func (e *Extractor) Version(ctx context.Context, loc Location) (string, error) {
	version, err := e.sourceOf(loc).version(ctx, loc)
	return version, blame(ctx, err)
}

// Fetch reads the source into memory and hashes it.
func (e *Extractor) Fetch(ctx context.Context, loc Location) (Content, error) {
	content, err := e.sourceOf(loc).fetch(ctx, loc)
	if err != nil {
		return Content{}, blame(ctx, err)
	}
	content.SHA256 = sha256.Sum256(content.Data)
	return content, nil
}

// Text parses content in the format that its bytes show.
func (e *Extractor) Text(ctx context.Context, content Content) (Text, error) {
	r := reading{Extractor: e, out: &textBuffer{limit: e.limits.TextBytes}}
	if err := r.parse(ctx, content); err != nil {
		return Text{}, blame(ctx, err)
	}
	text := r.out.text()
	if text.Body == "" && r.skipped != nil {
		return Text{}, r.skipped
	}
	return text, nil
}

// Close waits for a PDF that is being read, then releases the PDF engine and
// idle connections.
func (e *Extractor) Close() error {
	e.web.client.CloseIdleConnections()
	if e.tika != nil {
		e.tika.client.CloseIdleConnections()
	}
	if err := e.pdf.close(); err != nil {
		return fmt.Errorf("stop the PDF engine: %w", err)
	}
	return nil
}
