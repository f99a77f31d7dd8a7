package search

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/elastic/elastic-transport-go/v8/elastictransport"
)

// failoverDialTimeout leaves a ping the time to try another node when a host has gone silent.
const failoverDialTimeout = 2 * time.Second

// Config says where the engine is and how to sign in.
type Config struct {
	// URL lists one or more nodes of a cluster. Each may hold a user and password.
	URL                        string
	Username, Password, APIKey string
	TLS                        *tls.Config
	// AWS has the region and credentials with which to sign requests, if they are to be signed.
	AWS *aws.Config
}

// A comma alone does not end a URL, since a password may hold one.
var nextURL = regexp.MustCompile(`(?i)[\s,]+(https?://)`)

// New prepares a client. It connects when first used.
func New(config Config) (*Client, error) {
	urls := strings.Split(nextURL.ReplaceAllString(strings.Trim(config.URL, ", \r\n"), "\n$1"), "\n")
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.TLSClientConfig = config.TLS
	connections.MaxIdleConnsPerHost = 100 // the Query API uses one for each call under way
	connections.DisableCompression = true
	if len(urls) > 1 {
		connections.DialContext = (&net.Dialer{Timeout: failoverDialTimeout}).DialContext
	}
	var sender http.RoundTripper = connections
	if config.AWS != nil {
		sender = newSigner(*config.AWS, connections)
	}

	var nodes []node
	var secrets []string
	for _, text := range urls {
		address, login, err := parseURL(text, config)
		if err != nil {
			return nil, err
		}
		transport, err := elastictransport.NewClient(
			elastictransport.WithURLs(address),
			elastictransport.WithBasicAuth(login.Username, login.Password),
			elastictransport.WithAPIKey(login.APIKey),
			elastictransport.WithTransport(sender),
			// A write is never resent, as its documents may be stale by then. Callers read the database again.
			elastictransport.WithDisableRetry(),
		)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node{address.String(), transport})
		if secret := cmp.Or(login.Password, login.APIKey); secret != "" {
			secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(login.Username+":"+secret)), "***", secret, "***")
		}
	}
	return newClient(nodes, strings.NewReplacer(secrets...)), nil
}

// parseURL moves a user and password from a URL to the config, which keeps them out of every error.
func parseURL(text string, config Config) (*url.URL, Config, error) {
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Host == "" || strings.Contains(address.Host, ",") || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, config, errors.New("TIDELTA_SEARCH_URL is not an http or https URL, or a list of them: write each as http://host:9200")
	}
	if address.User != nil {
		config.Username = address.User.Username()
		if password, ok := address.User.Password(); ok {
			config.Password = password
		}
		address.User = nil
	}
	switch {
	// A bare /, ? or # in a password ends the host early, and errors would quote what came before it.
	case strings.Contains(address.EscapedPath()+address.RawQuery+address.EscapedFragment(), "@"):
		err = errors.New("TIDELTA_SEARCH_URL has an @ after its host: percent-encode the password, or use TIDELTA_SEARCH_PASSWORD")
	// In the cases below, the transport would ignore a setting without saying so.
	case config.TLS != nil && address.Scheme != "https":
		err = errors.New("a CA or a client certificate for the search engine needs an https TIDELTA_SEARCH_URL")
	case config.APIKey != "" && config.Username != "":
		err = errors.New("give the search engine TIDELTA_SEARCH_API_KEY or a user, not both")
	case (config.Username == "") != (config.Password == ""):
		err = errors.New("set TIDELTA_SEARCH_USER and TIDELTA_SEARCH_PASSWORD together")
	case config.AWS != nil && config.Username+config.APIKey != "":
		err = errors.New("TIDELTA_SEARCH_AWS_REGION signs requests, so give the search engine no user or API key")
	}
	return address, config, err
}
