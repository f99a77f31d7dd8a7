package status

import (
	"context"
	"slices"

	"tidelta/internal/retry"
	"tidelta/sql/state"
)

const noInstance = "no instance is running: start `tidelta run`"

var missingRoles = map[state.Role]string{
	state.RolePoller:    "no instance has the role poller, so no change is picked up: start `tidelta run` with it",
	state.RoleConsumers: "no instance has the role consumers, so no change is written: start `tidelta run` with it",
}

// Obstacles returns messages that explain why the given roles cannot do their work. A role is stuck if no instance has it,
// or if every instance with the role is getting errors from a server that it depends on.
func Obstacles(instances []state.Instance, roles ...state.Role) []string {
	if len(instances) == 0 {
		return []string{noInstance}
	}
	var found outages
	for _, role := range roles {
		able := withRole(instances, role)
		if len(able) == 0 {
			found.add(string(role), missingRoles[role])
		} else if !slices.ContainsFunc(able, func(i state.Instance) bool { return !slices.ContainsFunc(i.Servers, isNamed) }) {
			for i, server := range able[0].Servers {
				if isNamed(server) {
					found.add(server, able[0].Troubles[i])
				}
			}
		}
	}
	return found.messages
}

func isNamed(server string) bool { return server != "" }

func withRole(instances []state.Instance, role state.Role) []state.Instance {
	return slices.DeleteFunc(slices.Clone(instances), func(i state.Instance) bool { return !slices.Contains(i.Roles, role) })
}

// outages collects one message for each failing server, and one for each role that no instance has.
type outages struct{ subjects, messages []string }

// The add method skips a duplicate message. It also keeps only the first message for each non-empty subject (a server or role).
func (o *outages) add(subject, message string) {
	if !slices.Contains(o.messages, message) && (subject == "" || !slices.Contains(o.subjects, subject)) {
		o.subjects = append(o.subjects, subject)
		o.messages = append(o.messages, message)
	}
}

// failures lists what is wrong: roles that no instance has, the given errs, and the errors that instances are retrying.
func failures(instances []state.Instance, errs ...error) []string {
	var found outages
	for _, role := range []state.Role{state.RolePoller, state.RoleConsumers} {
		if len(instances) == 0 {
			found.add("", noInstance)
		} else if len(withRole(instances, role)) == 0 {
			found.add("", missingRoles[role])
		}
	}
	for _, err := range errs {
		if err != nil {
			found.add(retry.ServerOf(err), err.Error())
		}
	}
	for _, instance := range instances {
		for i, trouble := range instance.Troubles {
			found.add(instance.Servers[i], trouble)
		}
	}
	return found.messages
}

// WaitsFor describes what is blocking new changes, in words that can follow "It waits for". It returns "" if nothing is.
func (p Pipeline) WaitsFor(ctx context.Context) (string, error) {
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return "", err
	}
	if installation.Paused() {
		return "the resume: indexing is paused until `tidelta resume`", nil
	}
	instances, err := state.Instances(ctx, p.DB)
	if obstacles := Obstacles(instances, state.RolePoller, state.RoleConsumers); err == nil && len(obstacles) > 0 {
		return "this to be mended: " + obstacles[0], nil
	}
	return "", err
}
