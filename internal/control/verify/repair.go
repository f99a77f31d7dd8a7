package verify

import (
	"context"
	"math"
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// checkBrake fails if the brake holds any store, even one that is not being verified, because a repair reindexes ids in all stores.
func (p *pass) checkBrake(ctx context.Context) error {
	if p.Force {
		return nil
	}
	return p.Brake.CheckAll(ctx)
}

// The repair method rebuilds or deletes the wrong documents and compares them again. It sets Repaired on those that then match.
func (p *pass) repair(ctx context.Context, wrong []suspect) error {
	if err := p.checkBrake(ctx); err != nil {
		return err
	}
	if err := p.deleteUnknown(ctx, wrong); err != nil {
		return err
	}
	if err := p.publishRepair(ctx, wrong); err != nil {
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

func (p *pass) publishRepair(ctx context.Context, wrong []suspect) error {
	if !p.forcesServing() {
		return changes.Report(ctx, p.DB, shop.Subject(wrong[0].kind), sources(wrong), event.Build, event.CauseRepair)
	}
	// A forced repair skips the outbox, because only a Kafka event can list the stores in which to bypass the brake.
	forced, err := p.chosenIndexes(ctx)
	if err != nil {
		return err
	}
	now, err := p.DB.Now(ctx)
	if err != nil {
		return err
	}
	repair := event.Event{Kind: wrong[0].kind, IDs: sources(wrong), Action: event.Build, Cause: event.CauseRepair, Lane: event.Bulk, TakenAt: now}
	for _, t := range forced {
		if t.Kind == repair.Kind {
			repair.ForcedStores = append(repair.ForcedStores, t.Store)
		}
	}
	return p.Kafka.Publish(ctx, repair.Pages(event.PageSize))
}

// forcesServing reports whether repairs bypass the brake on serving indexes. They never do when a rebuild is being verified,
// because only its incoming indexes are repaired then.
func (p *pass) forcesServing() bool { return p.Repair && p.Force && p.Options.Run == "" }

// deleteUnknown deletes documents with an _id that tidelta would never generate. Like any write, a delete carries a ticket.
func (p *pass) deleteUnknown(ctx context.Context, wrong []suspect) error {
	work, err := changes.StartWork(ctx, p.DB)
	if err != nil {
		return err
	}
	var deletes search.Bulk
	var indexes []string
	// An _id may look invalid only because the shop is reloading its languages or catalogs. So save the deleted ids in a
	// receipt. If the sweep later sees signs of a reload, it has those ids indexed again.
	receipt := changes.Receipt{Subject: shop.Subject(wrong[0].kind), Action: event.Build, Cause: event.CauseRecheck}
	err = p.DB.WithTicket(ctx, func(snap *sql.Snapshot) error {
		scope, err := p.scope(ctx, snap)
		for _, s := range scope.stillUnknown(wrong) {
			deletes.Add(s.index, s.id, snap.Ticket, nil)
			indexes = append(indexes, s.index)
			if source, ok := index.ApparentSource(s.kind, s.id); ok {
				receipt.Keys = append(receipt.Keys, source)
			}
		}
		return err
	})
	if err == nil && len(receipt.Keys) > 0 {
		err = work.File(ctx, p.DB, []changes.Receipt{receipt})
	}
	if err != nil {
		return err
	}
	if _, err := p.Engine.Send(ctx, &deletes); err != nil {
		return err
	}
	return p.Engine.Refresh(ctx, slices.Compact(indexes)...)
}

// Checking a page of tidelta.link rows is cheap, so healing's rate limit counts it as only linkPageCost documents.
const linkPageCost = pageSize / 10

// dropVanishedLinks removes from tidelta.link the relations that the shop has deleted, and queues the related ids for reindexing.
// It checks the brake first, because reindexing while the shop reloads its tables would delete documents.
func (p *pass) dropVanishedLinks(ctx context.Context) error {
	var vanished []changes.Link
	drop := func() error {
		if len(vanished) == 0 {
			return nil
		}
		if err := p.checkBrake(ctx); err != nil {
			return err
		}
		defer func() { vanished = nil }()
		return changes.DropLinks(ctx, p.DB, vanished)
	}
	err := changes.VanishedLinks(ctx, p.DB, func(found []changes.Link) error {
		vanished = append(vanished, found...)
		if len(vanished) >= maxSuspects {
			if err := drop(); err != nil {
				return err
			}
		}
		return p.afterPage(index.Types[len(index.Types)-1].Kind, math.MaxInt64, linkPageCost)
	})
	if err != nil {
		return err
	}
	return drop()
}
