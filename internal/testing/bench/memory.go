package main

import (
	"context"
	"fmt"
	"syscall"
)

// heavyShops are the kinds of catalog that take the most memory for their number of entries.
var heavyShops = []struct{ name, rows string }{
	{"100,000 values of one attribute", `
		INSERT INTO attrval (attrval_id, attr_id, identifier, storeent_id) SELECT id, 3, 'V' || id, 10501 FROM generate_series(1000001, 1100000) id;
		INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, sequence, stringvalue)
		SELECT id, language_id, 3, id, 'Serial number ' || id FROM generate_series(1000001, 1100000) id, language`},
	{"1,000 stock centres", `
		INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity)
		SELECT catentry_id, centre, 1, centre % 7 FROM inventory, generate_series(1001, 2000) centre`},
}

// The memory method measures the peak memory of a first build, of `verify` and of `export`, for each of heavyShops.
func (b *bench) memory(ctx context.Context) (err error) {
	for _, heavy := range heavyShops {
		if err := b.closeShop(); err != nil {
			return err
		}
		b.shop, err = b.newShop(ctx, usualShape(max(1000, b.Entries/50)))
		if err != nil {
			return err
		}
		if _, err := b.shop.db.Exec(ctx, heavy.rows+"; ANALYZE"); err != nil {
			return err
		}
		if err := b.shop.buildFirst(ctx); err != nil {
			return err
		}
		peaks := map[string]float64{}
		for _, name := range []string{"verify", "export"} {
			command := b.shop.command(ctx, name)
			if err := command.Run(); err != nil {
				return fmt.Errorf("%s: %w", command, err)
			}
			peaks[name] = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		}
		peaks["run"], err = b.shop.peakMegabytes()
		if err != nil {
			return err
		}
		b.report.add(result{
			Measure: "Peak memory, " + heavy.name, Unit: "MB", Ours: series{max(peaks["run"], peaks["verify"], peaks["export"])}, Goal: valueAtMost(256),
			Note: fmt.Sprintf("run %.0f, verify %.0f, export %.0f", peaks["run"], peaks["verify"], peaks["export"]),
		})
	}
	return b.closeShop() // a later measurement must not reuse this altered shop
}
