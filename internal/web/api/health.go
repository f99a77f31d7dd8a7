package api

import "net/http"

type health struct {
	OK       bool     `json:"ok"`
	Troubles []string `json:"troubles,omitempty"`
}

// MountHealth serves /healthz and /readyz, which a probe may call without credentials.
func (s *Server) MountHealth(notReady func() []string) {
	const alive, ready = "GET /healthz", "GET /readyz"
	s.public = append(s.public, alive, ready)
	s.Handle(alive, Endpoint(func(*http.Request) (any, error) { return health{OK: true}, nil }))
	s.Handle(ready, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch troubles := notReady(); {
		case len(troubles) == 0:
			writeJSON(w, http.StatusOK, health{OK: true})
		case s.admits(r):
			writeJSON(w, http.StatusServiceUnavailable, health{Troubles: troubles})
		default: // the caller has no credentials, so hide the causes: they name hosts, roles and tables
			writeJSON(w, http.StatusServiceUnavailable, health{})
		}
	}))
}
