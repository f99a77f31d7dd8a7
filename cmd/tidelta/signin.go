package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/sasl"
	mskiam "github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	mechanisms = "plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam"
	// tokenTimeout keeps a hung token endpoint from blocking every connection to Kafka.
	tokenTimeout = 10 * time.Second
	// assumedTokenLife is the lifetime given to an OAuth token that has no expiry time. Otherwise the token would never be renewed.
	assumedTokenLife = time.Minute
	// awsRenewalMargin renews AWS credentials early, so that they do not expire during a request.
	awsRenewalMargin = 2 * time.Minute
)

type kafkaSignIn struct {
	name, user, password string
	tokenURL             string
	scopes, extensions   []string
}

func (k *kafkaSignIn) define(flags *pflag.FlagSet) {
	flags.StringVar(&k.name, "kafka-sasl", "", "the SASL mechanism: "+mechanisms)
	flags.StringVar(&k.user, "kafka-user", "", "the SASL user, or the OAuth client id")
	flags.StringVar(&k.password, "kafka-password", "", "the SASL password, or the OAuth client secret")
	flags.StringVar(&k.tokenURL, "kafka-oauth-url", "", "for oauthbearer, the token endpoint")
	flags.StringSliceVar(&k.scopes, "kafka-oauth-scopes", nil, "the scopes to request from the OAuth token endpoint")
	flags.StringSliceVar(&k.extensions, "kafka-oauth-extensions", nil, "SASL extensions to send with the token, as logicalCluster=lkc-1")
}

func (k *kafkaSignIn) mechanism(ctx context.Context) (sasl.Mechanism, error) {
	name := strings.ReplaceAll(strings.ToLower(k.name), "_", "-")
	switch given := name != ""; {
	case name != "oauthbearer" && len(k.tokenURL)+len(k.scopes)+len(k.extensions) > 0:
		return nil, usagef("the TIDELTA_KAFKA_OAUTH_ settings need TIDELTA_KAFKA_SASL=oauthbearer")
	case name == "aws-msk-iam" && k.user+k.password != "":
		return nil, usagef("aws-msk-iam signs in with AWS credentials, so unset TIDELTA_KAFKA_USER and TIDELTA_KAFKA_PASSWORD")
	case name != "aws-msk-iam" && (given != (k.user != "") || given != (k.password != "")):
		return nil, usagef("set TIDELTA_KAFKA_SASL, TIDELTA_KAFKA_USER and TIDELTA_KAFKA_PASSWORD together")
	}
	switch name {
	case "":
		return nil, nil
	case "plain":
		return plain.Auth{User: k.user, Pass: k.password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: k.user, Pass: k.password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: k.user, Pass: k.password}.AsSha512Mechanism(), nil
	case "oauthbearer":
		return k.oauthBearer()
	case "aws-msk-iam":
		return mskIAM(ctx)
	}
	return nil, usagef("TIDELTA_KAFKA_SASL (--kafka-sasl) must be %s", mechanisms)
}

func (k *kafkaSignIn) oauthBearer() (sasl.Mechanism, error) {
	if address, err := url.Parse(k.tokenURL); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, missing("kafka-oauth-url", "the token endpoint, as https://login.example.com/oauth2/token")
	}
	extensions := map[string]string{}
	for _, pair := range k.extensions {
		name, value, _ := strings.Cut(pair, "=")
		if name == "" || value == "" {
			return nil, usagef("TIDELTA_KAFKA_OAUTH_EXTENSIONS must list name=value pairs")
		}
		extensions[name] = value
	}
	tokens := oauth2.ReuseTokenSource(nil, tokenEndpoint{&clientcredentials.Config{
		ClientID: k.user, ClientSecret: k.password, TokenURL: k.tokenURL, Scopes: k.scopes,
	}})
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		token, err := tokens.Token()
		if err != nil {
			return oauth.Auth{}, fmt.Errorf("no token from TIDELTA_KAFKA_OAUTH_URL: %w", err)
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: extensions}, nil
	}), nil
}

type tokenEndpoint struct{ client *clientcredentials.Config }

func (e tokenEndpoint) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	token, err := e.client.Token(ctx)
	// Replace the OAuth library's error. It includes the whole response, which may be a web page or contain the client secret.
	if refusal := new(oauth2.RetrieveError); errors.As(err, &refusal) {
		return nil, fmt.Errorf("it answered %d %s", refusal.Response.StatusCode, cmp.Or(refusal.ErrorCode, http.StatusText(refusal.Response.StatusCode)))
	}
	if err == nil && token.Expiry.IsZero() {
		token.Expiry = time.Now().Add(assumedTokenLife)
	}
	return token, err
}

func mskIAM(ctx context.Context) (sasl.Mechanism, error) {
	account, err := awsAccount(ctx, "")
	if err != nil {
		return nil, err
	}
	return mskiam.ManagedStreamingIAM(func(ctx context.Context) (mskiam.Auth, error) {
		keys, err := account.Credentials.Retrieve(ctx)
		if err != nil {
			return mskiam.Auth{}, fmt.Errorf("there are no AWS credentials: %w", err)
		}
		return mskiam.Auth{AccessKey: keys.AccessKeyID, SecretKey: keys.SecretAccessKey, SessionToken: keys.SessionToken}, nil
	}), nil
}

// awsAccount loads the standard AWS configuration. Credentials are fetched at first use.
func awsAccount(ctx context.Context, region string) (*aws.Config, error) {
	account, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region),
		awsconfig.WithCredentialsCacheOptions(func(cache *aws.CredentialsCacheOptions) { cache.ExpiryWindow = awsRenewalMargin }))
	if err != nil {
		return nil, usagef("cannot read the AWS configuration: %w", err)
	}
	return &account, nil
}
