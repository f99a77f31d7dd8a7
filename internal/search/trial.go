package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// trialTimeout limits Try. If a trial index is much older than this, a killed process left it behind.
const trialTimeout = 2 * time.Minute

// Trial describes a temporary index, which `doctor` creates to find out which requests the engine permits.
type Trial struct {
	Env        string
	Definition Definition
	Options    IndexOptions
}

// Try makes each kind of request that tidelta needs, on a temporary index. It returns how many replicas the index was given.
func (c *Client) Try(ctx context.Context, trial Trial) (replicas int, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	const word = "doctor-"
	now := strconv.FormatInt(time.Now().UnixNano(), 10)
	// The trial index is named like the env's real indexes, so that the same rights apply.
	name, alias := IndexPrefix(trial.Env)+word+now, trial.Env+"."+word+now

	// Make sure that we may delete the index before we create it. The engine checks rights even if the index is missing.
	if err := c.call(ctx, esapi.IndicesDeleteRequest{Index: []string{name}}, nil); err != nil && !IsMissing(err) {
		return 0, fmt.Errorf("cannot delete an index: %w", err)
	}
	defer func() {
		if failure := c.DeleteIndex(context.WithoutCancel(ctx), name); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot delete the index %s: %w", name, failure))
		}
	}()

	for _, step := range []struct {
		what string
		try  func() error
	}{
		{"list the indexes", func() error { return c.deleteOldTrials(ctx, IndexPrefix(trial.Env)+word) }},
		{"create an index", func() error { return c.CreateIndex(ctx, name, trial.Definition, trial.Options, Meta{}) }},
		{"change a mapping", func() error { return c.SetMeta(ctx, name, Meta{}) }},
		{"read a mapping", func() error { return second(c.Meta(ctx, name)) }},
		{"write documents", func() error { return c.tryWriting(ctx, name) }},
		{"set the replicas", func() error { return c.Finish(ctx, name, trial.Options) }},
		{"read the settings", func() (err error) { replicas, err = c.replicas(ctx, name); return err }},
		{"read the cluster's health", func() error { return second(c.Red(ctx, IndexPrefix(trial.Env)+"*")) }},
		{"refresh an index", func() error { return c.Refresh(ctx, name) }},
		{"get documents", func() error { return second(c.Get(ctx, name, []string{"kept"})) }},
		{"scroll through documents", func() error { return c.ScanIDs(ctx, name, func([]string) error { return nil }) }},
		{"add an alias", func() error { return c.Swap(ctx, []Move{{Alias: alias, To: []string{name}}}) }},
		{"list the aliases", func() error { return c.tryFinding(ctx, trial.Env, alias, name) }},
		{"search an alias", func() error { return second(c.Count(ctx, alias)) }},
		{"remove an alias", func() error { return c.Swap(ctx, []Move{{Alias: alias, From: []string{name}}}) }},
	} {
		if err := step.try(); err != nil {
			return 0, fmt.Errorf("cannot %s: %w", step.what, err)
		}
	}
	return replicas, nil
}

func (c *Client) deleteOldTrials(ctx context.Context, prefix string) error {
	indexes, err := c.UUIDs(ctx, prefix+"*")
	for name := range indexes {
		made, parseErr := strconv.ParseInt(strings.TrimPrefix(name, prefix), 10, 64)
		if parseErr == nil && time.Since(time.Unix(0, made)) > 2*trialTimeout {
			err = errors.Join(err, c.DeleteIndex(ctx, name))
		}
	}
	return err
}

func (c *Client) tryWriting(ctx context.Context, name string) error {
	var bulk Bulk
	bulk.Add(name, "kept", 1, []byte("{}"))
	bulk.Add(name, "deleted", 1, nil)
	refusals, err := c.Send(ctx, &bulk)
	if len(refusals) > 0 {
		return refusals[0].Err
	}
	return err
}

// tryFinding checks that the alias is listed, since the engine silently omits aliases that the user may not see.
func (c *Client) tryFinding(ctx context.Context, env, alias, name string) error {
	behind, err := c.Aliases(ctx, env)
	if err == nil && !slices.Contains(behind[alias], name) {
		return &Error{Reason: "the search engine does not show the alias that was just added"}
	}
	return err
}
