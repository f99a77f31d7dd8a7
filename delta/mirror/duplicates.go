package mirror

import "github.com/cespare/xxhash/v2"

// duplicateWindow is a number of records. It exceeds one Kafka batch, and Kafka Connect never resends more than one batch.
const duplicateWindow = 8192

// duplicates remembers the hashes of the latest Kafka records, because a non-idempotent producer may write a batch twice.
// Debezium puts a timestamp in every change and notification, so two equal records are always duplicates.
type duplicates struct{ newer, older map[uint64]bool }

// isRepeat reports whether the value was seen recently, and remembers it.
func (d *duplicates) isRepeat(value []byte) bool {
	hash := xxhash.Sum64(value)
	seen := d.newer[hash] || d.older[hash]
	if d.newer == nil || len(d.newer) >= duplicateWindow {
		d.newer, d.older = make(map[uint64]bool, duplicateWindow), d.newer
	}
	d.newer[hash] = true
	return seen
}
