package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// ErrMassLoss is a refusal to go on without --force. A database in the middle of a reload looks
// like a shop that has deleted everything.
var ErrMassLoss = errors.New("if that is intended, run `tidelta rebuild --force`")

// CheckLoss refuses to leave a store with under half of the entries that its index has.
func CheckLoss(store, indexed, left int64) error {
	if 2*left < indexed {
		return fmt.Errorf("store %d would go from %d entries to %d, as it would in the middle of a reload; %w", store, indexed, left, ErrMassLoss)
	}
	return nil
}

// CheckDatabase applies CheckLoss to what the database holds for a serving product index.
func (v *Verifier) CheckDatabase(ctx context.Context, serving state.Target) error {
	var left int64
	var retired bool
	err := v.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		stores, err := v.Builder.Stores(ctx, snap)
		if err != nil {
			return err
		}
		if found := (scope{stores: stores}).storesOf(serving.AliasKey); len(found) > 0 {
			counts, err := v.Builder.Count(ctx, snap, serving.Kind, found[0])
			left = counts.Sources
			return err
		}
		// A store that is there and not indexed was marked for delete or left out on purpose.
		existing, err := shop.ExistingSourceIDs(ctx, snap, index.Store, []int64{serving.Store})
		retired = len(existing) > 0
		return err
	})
	if err != nil || retired {
		return err
	}
	indexed, err := v.Engine.CountEntries(ctx, serving.Name)
	if err != nil {
		return err
	}
	return CheckLoss(serving.Store, indexed, left)
}

// guard checks every store, because a repair is an event and those reach them all.
func (p *pass) guard(ctx context.Context) error {
	if p.Force {
		return nil
	}
	targets, err := state.Targets(ctx, p.DB)
	for _, t := range targets {
		if err == nil && t.State == state.Serving && index.Of(t.Kind).Guarded {
			err = p.CheckDatabase(ctx, t)
		}
	}
	return err
}

// repair mends what it can, and marks as Repaired the documents that are then right.
func (p *pass) repair(ctx context.Context, wrong []suspect) error {
	if p.Stores != nil || slices.ContainsFunc(wrong, func(s suspect) bool { return s.Problem == Extra }) {
		if err := p.guard(ctx); err != nil {
			return err
		}
	}
	if err := p.deleteStrays(ctx, wrong); err != nil {
		return err
	}
	if err := changes.Report(ctx, p.DB, shop.Subject(wrong[0].kind), sources(wrong), event.Build, event.CauseRepair); err != nil {
		return err
	}
	left, err := p.confirm(ctx, wrong)
	if err != nil {
		return err
	}
	stillWrong := places(left)
	for i, s := range wrong {
		wrong[i].Repaired = !stillWrong[s.place]
	}
	return nil
}

// deleteStrays removes documents directly, under a ticket like any other write.
func (p *pass) deleteStrays(ctx context.Context, wrong []suspect) error {
	var deletes search.Bulk
	var indexes []string
	err := p.DB.WithTicket(ctx, func(snap *sql.Snapshot) error {
		strays, err := p.stillStray(ctx, snap, wrong)
		for _, s := range strays {
			deletes.Add(s.index, s.id, snap.Ticket, nil)
			indexes = append(indexes, s.index)
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := p.Engine.Send(ctx, &deletes); err != nil {
		return err
	}
	return p.Engine.Refresh(ctx, slices.Compact(indexes)...)
}

// dropVanishedLinks keeps the link table from growing for ever. Dropping a link reports its ends,
// which in the middle of a reload would delete them, so the guard comes between finding and dropping.
func (p *pass) dropVanishedLinks(ctx context.Context) error {
	var vanished []changes.Link
	drop := func() error {
		if len(vanished) == 0 {
			return nil
		}
		if err := p.guard(ctx); err != nil {
			return err
		}
		defer func() { vanished = nil }()
		return changes.DropLinks(ctx, p.DB, vanished)
	}
	err := changes.VanishedLinks(ctx, p.DB, func(found []changes.Link) error {
		if vanished = append(vanished, found...); len(vanished) >= maxSuspects {
			if err := drop(); err != nil {
				return err
			}
		}
		return p.afterPage(index.Types[len(index.Types)-1].Kind, math.MaxInt64, pageSize/10)
	})
	if err != nil {
		return err
	}
	return drop()
}
