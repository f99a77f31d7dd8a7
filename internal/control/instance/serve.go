package instance

import (
	"slices"

	"tidelta/internal/web/api"
	"tidelta/internal/web/console"
	"tidelta/sql/state"
)

// Mount adds the instance's HTTP handlers to the server. They must work even while the instance is starting.
func (i *Instance) Mount(server *api.Server) {
	server.MountHealth(i.NotReady)
	server.Handle("GET /metrics", i.Recorder.Handler(i.Env, &i.retries, i.Engine.Ping))
	if !slices.Contains(i.Roles, state.RoleAPI) {
		return
	}
	endpoints := api.NewEndpoints(i.Pipeline, i.Builder)
	endpoints.Mount(server)
	console.Mount(server, endpoints)
}
