package doctor

import (
	"context"
	"fmt"
	"math"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// checkContracts builds every contract, and names those whose range or prices cannot be evaluated.
func (d Doctor) checkContracts(ctx context.Context, n *notes, stores []transforms.Store) error {
	const named, pageSize = 100, 500
	found := 0
	for after, more := int64(math.MinInt64), true; more; {
		err := d.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
			ids, err := shop.SourceIDs(ctx, snap, index.Contract, after, pageSize)
			if more = len(ids) > 0; err != nil || !more {
				return err
			}
			rows, err := shop.ReadContracts(ctx, snap, stores, ids)
			if after = ids[len(ids)-1]; err != nil {
				return err
			}
			contracts := transforms.NewContracts(rows)
			for i := range stores {
				for _, id := range ids {
					if contract := contracts.Document(&stores[i], id); contract != nil && contract.Problem() != "" {
						if found++; found <= named {
							n.add(Warning, contract.Problem(), "docs/reference/contracts.md lists what can be evaluated")
						}
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if found > named {
		n.add(Warning, fmt.Sprintf("%d more contracts cannot be evaluated", found-named), "`tidelta status --json` lists them once they are indexed")
	}
	return nil
}
