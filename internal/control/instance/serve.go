package instance

import (
	"slices"

	"tidelta/internal/web/api"
	"tidelta/internal/web/console"
	"tidelta/sql/state"
)

// Mount puts the instance's handlers on its server. They are called from the start, so also
// while the other servers are down.
func (i *Instance) Mount(server *api.Server) {
	server.MountHealth(i.NotReady)
	server.Handle("GET /metrics", i.Recorder.Handler(i.Env, &i.retries, i.Engine.Ping))
	if !slices.Contains(i.Roles, state.RoleAPI) {
		return
	}
	ingest := &api.Ingest{Env: i.Env, DB: i.DB, Builder: i.Builder}
	ingest.Mount(server)
	inspect := api.NewInspect(i.Pipeline, i.Builder)
	inspect.Mount(server)
	console.Mount(server, inspect)
}
