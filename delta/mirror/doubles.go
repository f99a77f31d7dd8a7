package mirror

import "hash/maphash"

// doublesWindow is how many records back a double is looked for. Kafka Connect has one batch in flight, so a
// double follows its original at once, and a batch of the printed size holds fewer records than this.
const doublesWindow = 8192

// doubles knows the latest records, so that a batch which a producer that is not idempotent has written twice is
// applied once. Debezium stamps each change and each notification with the time, so two that are equal are one.
type doubles struct {
	seed         maphash.Seed
	newer, older map[uint64]bool
}

func newDoubles() *doubles {
	return &doubles{seed: maphash.MakeSeed(), newer: map[uint64]bool{}, older: map[uint64]bool{}}
}

// meet notes a record's value, and reports whether it has come before.
func (d *doubles) meet(value []byte) bool {
	hash := maphash.Bytes(d.seed, value)
	met := d.newer[hash] || d.older[hash]
	if len(d.newer) >= doublesWindow {
		d.newer, d.older = d.older, d.newer
		clear(d.newer)
	}
	d.newer[hash] = true
	return met
}
