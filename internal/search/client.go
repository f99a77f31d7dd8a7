// Package search talks to Elasticsearch 8 and OpenSearch, using only what both document alike.
package search

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/elastic/elastic-transport-go/v8/elastictransport"
	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"
)

const (
	callTimeout = time.Minute
	pingTimeout = 5 * time.Second
)

// Config says where the engine is and how to sign in. The URL may hold a user and password too.
type Config struct {
	URL                        string
	Username, Password, APIKey string
	TLS                        *tls.Config
}

// Client is safe for concurrent use.
type Client struct {
	transport *elastictransport.Client
	fields    fieldCache
}

// New prepares a client. It connects when first used.
func New(config Config) (*Client, error) {
	address, err := url.Parse(strings.TrimRight(config.URL, "/"))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("TIDELTA_SEARCH_URL is not an http or https URL: write it as http://host:9200")
	}
	// A bare /, ? or # in a password ends the host early, and errors would quote what came before it.
	if strings.Contains(address.EscapedPath()+address.RawQuery+address.EscapedFragment(), "@") {
		return nil, errors.New("TIDELTA_SEARCH_URL has an @ after its host: percent-encode the password, or use TIDELTA_SEARCH_PASSWORD")
	}
	// Taking the password out of the URL keeps it out of every error.
	if address.User != nil {
		config.Username = address.User.Username()
		if password, ok := address.User.Password(); ok {
			config.Password = password
		}
		address.User = nil
	}
	// The transport would settle each of these in silence.
	switch {
	case config.TLS != nil && address.Scheme != "https":
		return nil, errors.New("a CA or a client certificate for the search engine needs an https TIDELTA_SEARCH_URL")
	case config.APIKey != "" && config.Username != "":
		return nil, errors.New("give the search engine TIDELTA_SEARCH_API_KEY or a user, not both")
	case (config.Username == "") != (config.Password == ""):
		return nil, errors.New("set TIDELTA_SEARCH_USER and TIDELTA_SEARCH_PASSWORD together")
	}
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.TLSClientConfig = config.TLS
	connections.MaxIdleConnsPerHost = 16
	connections.DisableCompression = true
	transport, err := elastictransport.NewClient(
		elastictransport.WithURLs(address),
		elastictransport.WithBasicAuth(config.Username, config.Password),
		elastictransport.WithAPIKey(config.APIKey),
		elastictransport.WithTransport(connections),
		// A batch is never resent: it may be too old by then. Callers read again instead.
		elastictransport.WithDisableRetry(),
	)
	return &Client{transport: transport, fields: fieldCache{byUUID: map[string]*indexFields{}}}, err
}

// Error is a failed call to the engine.
type Error struct {
	Status int    // 0 when there was no reply
	Type   string // the engine's name for the error
	Reason string
}

func (e *Error) Error() string {
	switch e.Status {
	case 0:
		return "cannot reach the search engine, check TIDELTA_SEARCH_URL: " + e.Reason
	case http.StatusUnauthorized:
		return "the search engine refuses our credentials: " + e.Reason
	}
	return fmt.Sprintf("the search engine answered %d %s: %s", e.Status, e.Type, e.Reason)
}

// Server names the server at fault.
func (e *Error) Server() string { return "the search engine" }

// IsBadRequest reports whether the engine found fault with the request itself, so that sending it
// again cannot help.
func IsBadRequest(err error) bool {
	var failure *Error
	if !errors.As(err, &failure) || failure.Status != http.StatusBadRequest {
		return false
	}
	// These are 400s too, but they describe the cluster.
	return failure.Type != "index_closed_exception" && failure.Type != "validation_exception"
}

func hasStatus(err error, status int) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.Status == status
}

// cause is how the engine describes an error.
type cause struct {
	Type     string `json:"type"`
	Reason   string `json:"reason"`
	CausedBy *cause `json:"caused_by"`
}

func (c *cause) asError(status int) *Error {
	reason := c.Reason
	for deeper := c.CausedBy; deeper != nil; deeper = deeper.CausedBy {
		reason += ": " + deeper.Reason
	}
	return &Error{Status: status, Type: c.Type, Reason: reason}
}

// do sends a request and decodes a successful reply into reply, unless that is nil.
func (c *Client) do(ctx context.Context, request esapi.Request, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	response, err := request.Do(ctx, c.transport)
	if err != nil {
		return &Error{Reason: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return &Error{Reason: err.Error()}
	}
	if response.IsError() {
		var failure struct {
			Error *cause `json:"error"`
		}
		if json.Unmarshal(body, &failure) != nil || failure.Error == nil {
			// A proxy in front of the engine answers in its own way.
			return &Error{Status: response.StatusCode, Reason: http.StatusText(response.StatusCode)}
		}
		return failure.Error.asError(response.StatusCode)
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return &Error{Reason: "the reply is not a search engine's: " + err.Error()}
	}
	return nil
}

// Version asks the engine what it is, as in "opensearch 3.5.0".
func (c *Client) Version(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var reply struct {
		Version struct {
			Distribution string `json:"distribution"`
			Number       string `json:"number"`
		} `json:"version"`
	}
	reply.Version.Distribution = "elasticsearch" // which leaves the field out
	err := c.do(ctx, esapi.InfoRequest{}, &reply)
	return reply.Version.Distribution + " " + reply.Version.Number, err
}

// Ping reports whether the engine answers.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.Version(ctx)
	return err
}
