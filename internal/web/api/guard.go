package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

var (
	errForeignHost = Errorf(http.StatusForbidden, "without credentials this server answers only to localhost: to use another name, set TIDELTA_API_TOKEN, or TIDELTA_API_USER and TIDELTA_API_PASSWORD")
	errCrossOrigin = Errorf(http.StatusForbidden, "a page on another origin may not call this server")
	errSignIn      = Errorf(http.StatusUnauthorized, "send the user and password, or the token; a browser takes the token as the password, with any user")
	errTooLarge    = Errorf(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MiB: send it in parts", maxBody>>20)
)

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")

		_, pattern := s.mux.Handler(r)
		switch {
		// This guards against DNS rebinding, in which a foreign site points its own host name at this server. Credentials make
		// the check needless, because a browser would not send them to the foreign name.
		case !s.config.hasCredentials() && !isLoopback(r.Host):
			writeError(w, errForeignHost)
		case isCrossOrigin(r):
			writeError(w, errCrossOrigin)
		case !s.admits(r) && !slices.Contains(s.public, pattern):
			header.Add("WWW-Authenticate", `Basic realm="tidelta", charset="UTF-8"`)
			if s.config.Token != "" {
				header.Add("WWW-Authenticate", `Bearer realm="tidelta"`)
			}
			writeError(w, errSignIn)
		case r.ContentLength > maxBody:
			writeError(w, errTooLarge)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

var origins = http.NewCrossOriginProtection()

// isCrossOrigin reports whether a page from another origin sent the request. net/http checks only writes, so a read is checked
// as if it were a write. Following a link to this server is allowed, since the linking page cannot read the response.
func isCrossOrigin(r *http.Request) bool {
	if r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" {
		return false
	}
	asWrite := *r
	asWrite.Method = http.MethodPost
	return origins.Check(&asWrite) != nil
}

func (s *Server) admits(r *http.Request) bool {
	c := s.config
	if !c.hasCredentials() {
		return true
	}
	if user, password, ok := r.BasicAuth(); ok {
		rightUser, rightPassword := matches(user, c.User), matches(password, c.Password)
		// Accept the token as a password too, because a browser can prompt for a password but not for a bearer token.
		return rightUser && rightPassword || matches(password, c.Token)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && matches(strings.TrimSpace(token), c.Token)
}

// matches compares the strings' hashes in constant time, so that timing reveals nothing about the secret, not even its length.
func matches(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
