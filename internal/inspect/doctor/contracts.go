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

func (e *exam) checkContracts(ctx context.Context, stores []transforms.Store) error {
	const maxNamed = 100 // the most contracts to warn about; more would bury the other findings
	const pageSize = 500 // contracts read per database snapshot; limits memory and transaction time
	found := 0
	for after, more := int64(math.MinInt64), true; more; {
		err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
			ids, err := shop.SourceIDs(ctx, snap, index.Contract, after, pageSize)
			more = len(ids) > 0
			if err != nil || !more {
				return err
			}
			after = ids[len(ids)-1]
			rows, err := shop.ReadContracts(ctx, snap, stores, ids)
			if err != nil {
				return err
			}
			contracts := transforms.NewContracts(rows)
			for i := range stores {
				for _, id := range ids {
					if contract := contracts.Document(&stores[i], id); contract != nil && contract.Problem() != "" {
						found++
						if found <= maxNamed {
							e.add(Warning, contract.Problem(), "docs/reference/contracts.md lists what can be evaluated")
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
	if found > maxNamed {
		e.add(Warning, fmt.Sprintf("%d more contracts cannot be evaluated", found-maxNamed), "`tidelta status --json` lists them once they are indexed")
	}
	return nil
}
