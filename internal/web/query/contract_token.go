package query

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
)

type anonymousKey struct{}

// isAnonymous reports whether the HTTP request came without TIDELTA_QUERY_TOKEN. The console's requests never count as anonymous.
func isAnonymous(ctx context.Context) bool { return ctx.Value(anonymousKey{}) != nil }

// identify marks the context as anonymous unless the request has TIDELTA_QUERY_TOKEN, in which case it forbids caching the reply.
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
