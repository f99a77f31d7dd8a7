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

// guard asks the brake about every store, because the event of a repair rebuilds its ids in all of them.
func (p *pass) guard(ctx context.Context) error {
	if p.Force {
		return nil
	}
	return p.Brake.CheckStores(ctx)
}

// repair mends what it can, and marks as Repaired the documents that are then right.
func (p *pass) repair(ctx context.Context, wrong []suspect) error {
	if err := p.guard(ctx); err != nil {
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

// publishRepair has the wrong documents built again.
func (p *pass) publishRepair(ctx context.Context, wrong []suspect) error {
	if !p.forcesServing() {
		return changes.Report(ctx, p.DB, shop.Subject(wrong[0].kind), sources(wrong), event.Build, event.CauseRepair)
	}
	// The outbox cannot say in which stores a repair passes the brake, so this one goes straight to its topic.
	forced, err := p.chosenIndexes(ctx)
	if err != nil {
		return err
	}
	repair := event.Event{Kind: wrong[0].kind, IDs: sources(wrong), Action: event.Build, Cause: event.CauseRepair, Lane: event.Bulk}
	for _, t := range forced {
		if t.Kind == repair.Kind {
			repair.ForcedStores = append(repair.ForcedStores, t.Store)
		}
	}
	if repair.TakenAt, err = p.DB.Now(ctx); err != nil {
		return err
	}
	return p.Kafka.Publish(ctx, repair.Pages(event.PageSize))
}

// forcesServing reports whether repairs pass the brake. A forced run changes nothing that is served until its swap.
func (p *pass) forcesServing() bool { return p.Repair && p.Force && p.Options.Run == "" }

// deleteUnknown removes the documents with an unknown _id directly, under a ticket like any other write.
func (p *pass) deleteUnknown(ctx context.Context, wrong []suspect) error {
	work, err := changes.StartWork(ctx, p.DB)
	if err != nil {
		return err
	}
	var deletes search.Bulk
	var indexes []string
	// An _id may be unknown only because a store's languages or catalogs are being reloaded.
	receipt := changes.Receipt{Subject: shop.Subject(wrong[0].kind), Action: event.Build, Cause: event.CauseRecheck}
	err = p.DB.WithTicket(ctx, func(snap *sql.Snapshot) error {
		unknown, err := p.stillUnknown(ctx, snap, wrong)
		for _, s := range unknown {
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
