package search

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// A signer signs requests for Amazon OpenSearch Service.
type signer struct {
	account aws.Config
	v4      *v4.Signer
	next    http.RoundTripper
}

func (s signer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	credentials, err := s.account.Credentials.Retrieve(ctx) // the SDK caches credentials until they expire
	if err != nil {
		return nil, &Error{Reason: "there are no AWS credentials to sign in to the search engine with: " + err.Error()}
	}
	digest, err := bodyDigest(request)
	if err != nil {
		return nil, err
	}
	signed := request.Clone(ctx)
	signed.Header.Set("X-Amz-Content-Sha256", digest)
	if err := s.v4.SignHTTP(ctx, credentials, signed, digest, "es", s.account.Region, time.Now()); err != nil {
		return nil, err
	}
	return s.next.RoundTrip(signed)
}

func bodyDigest(request *http.Request) (string, error) {
	digest := sha256.New()
	if request.Body != nil {
		if request.GetBody == nil {
			return "", errors.New("a body that can be read only once cannot be signed")
		}
		body, err := request.GetBody()
		if err == nil {
			_, err = io.Copy(digest, body)
		}
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(digest.Sum(nil)), nil
}
