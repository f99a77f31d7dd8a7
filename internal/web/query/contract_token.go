package query

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

type anonymousKey struct{}

// isAnonymous reports whether the HTTP request lacks the token set in TIDELTA_QUERY_TOKEN. Console requests are never anonymous.
func isAnonymous(ctx context.Context) bool { return ctx.Value(anonymousKey{}) != nil }

// identify marks the context as anonymous if the request lacks TIDELTA_QUERY_TOKEN. Otherwise it forbids caching the reply.
func (s *Server) identify(w http.ResponseWriter, r *http.Request) context.Context {
	w.Header().Add("Vary", "Authorization")
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(strings.TrimSpace(s.config.Token)))
	if strings.TrimSpace(token) == "" || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], wanted[:]) == 0 {
		return context.WithValue(r.Context(), anonymousKey{}, true)
	}
	w.Header().Set("Cache-Control", "private, no-store")
	return r.Context()
}
