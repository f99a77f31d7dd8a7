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
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/elastic/elastic-transport-go/v8/elastictransport"
)

const (
	// failoverDialTimeout is short, so that a ping can still try another node within pingTimeout.
	failoverDialTimeout = 2 * time.Second
	// idleConnections is high because each concurrent Query API request needs its own connection to the engine.
	idleConnections = 100
)

// Config says where the engine is and how to sign in.
type Config struct {
	// URL lists one or more nodes of a cluster. Each URL may include a user and password.
	URL                        string
	Username, Password, APIKey string
	TLS                        *tls.Config
	// AWS, if set, has the region and credentials for signing requests.
	AWS *aws.Config
}

// nextURL matches the start of the next URL in a list. Splitting at commas would not work, since a password may contain commas.
var nextURL = regexp.MustCompile(`(?i)[\s,]+(https?://)`)

// New returns a client, which connects when it is first used.
func New(config Config) (*Client, error) {
	urls := strings.Split(nextURL.ReplaceAllString(strings.Trim(config.URL, ", \r\n"), "\n$1"), "\n")
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.TLSClientConfig = config.TLS
	connections.MaxIdleConnsPerHost = idleConnections
	connections.DisableCompression = true
	if len(urls) > 1 {
		connections.DialContext = (&net.Dialer{Timeout: failoverDialTimeout}).DialContext
	}
	var sender http.RoundTripper = connections
	if config.AWS != nil {
		sender = signer{*config.AWS, v4.NewSigner(), connections}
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
			// Do not retry requests, because a retried write could send stale documents. Callers reread the database and write anew.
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

// parseURL moves any user and password from the URL into the returned Config, so that errors can quote the URL safely.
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
	// If a password has an unescaped /, ? or #, url.Parse takes the rest of it for a path, query or fragment.
	// Reject such a URL, because error messages that quote it would reveal the password.
	case strings.Contains(address.EscapedPath()+address.RawQuery+address.EscapedFragment(), "@"):
		err = errors.New("TIDELTA_SEARCH_URL has an @ after its host: percent-encode the password, or use TIDELTA_SEARCH_PASSWORD")
	// In the combinations below, the HTTP transport would silently ignore one of the settings.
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
