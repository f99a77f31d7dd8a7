// Package extract turns a product's attachment into searchable text.
//
// The work has three steps of rising cost, so that a caller with a cache can stop early: Version checks whether the
// source changed, Fetch reads and hashes the source, and Text parses it. All three return only *Failure errors.
//
//	extract.go  failure.go  limits.go  location.go  the API
//	file.go  web.go  hosts.go                       the sources, and their guards
//	format.go  text.go                              choosing a parser, and cleaning its text
//	plain.go  encoding.go  html.go  mail.go  docx.go  pdf*.go  tika.go  the parsers
package extract

import (
	"context"
	"crypto/sha256"
)

// Options configure an Extractor. The zero value reads no file and no URL.
type Options struct {
	Root string // the folder that contains each store's directory
	// AllowedHosts lists the only hosts that files may be fetched from. "host" allows ports 80 and 443, "host:port" allows that
	// port, and "*.host" allows the subdomains.
	AllowedHosts []string
	TikaURL      string // the optional Tika server, for formats that are not built in
	Limits       Limits
}

// Content is a fetched file.
type Content struct {
	Data    []byte
	SHA256  [sha256.Size]byte
	Version string // the same token that Extractor.Version returns for this file
	MIME    string // as declared by the web server, or else by the database
}

// Text is a file's extracted text: valid UTF-8 in NFC, with no control character but line feed.
type Text struct {
	Body      string // empty for a file without text, such as a scanned image
	Truncated bool   // Body was cut off at Limits.TextBytes
}

// Extractor fetches and parses attachments. It is safe for concurrent use.
type Extractor struct {
	limits Limits
	files  fileSource
	web    *webSource
	pdf    *pdfEngine
	tika   *tikaClient // nil without a TikaURL
}

// New validates the options. It touches no disk or network, so a file server's outage cannot keep the indexer from starting.
func New(opts Options) (*Extractor, error) {
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	hosts, err := parseAllowList(opts.AllowedHosts)
	if err != nil {
		return nil, err
	}
	files := fileSource{opts.Root, limits, make(chan struct{}, maxFileCalls)}
	e := &Extractor{limits: limits, files: files, web: newWebSource(hosts, limits), pdf: newPDFEngine(limits)}
	if opts.TikaURL != "" {
		e.tika, err = newTikaClient(opts.TikaURL, limits)
	}
	return e, err
}

// Version returns a token that changes when the file does, without reading the file. A URL with no ETag or Last-Modified gives "".
func (e *Extractor) Version(ctx context.Context, loc Location) (string, error) {
	versionOf := e.files.version
	if loc.IsURL() {
		versionOf = e.web.version
	}
	version, err := versionOf(ctx, loc)
	return version, orInterrupted(ctx, err)
}

// Fetch reads the file into memory and hashes it.
func (e *Extractor) Fetch(ctx context.Context, loc Location) (Content, error) {
	fetch := e.files.fetch
	if loc.IsURL() {
		fetch = e.web.fetch
	}
	content, err := fetch(ctx, loc)
	if err != nil {
		return Content{}, orInterrupted(ctx, err)
	}
	content.SHA256 = sha256.Sum256(content.Data)
	return content, nil
}

// Text extracts the text of a file, whose format is detected from its bytes.
func (e *Extractor) Text(ctx context.Context, content Content) (Text, error) {
	r := reading{Extractor: e, out: &textBuffer{limit: e.limits.TextBytes}}
	if err := r.parse(ctx, content); err != nil {
		return Text{}, orInterrupted(ctx, err)
	}
	text := r.out.text()
	if text.Body == "" && r.skipped != nil {
		return Text{}, r.skipped
	}
	return text, nil
}
