package mirror

import "github.com/cespare/xxhash/v2"

// duplicateWindow is how many recent records are sure to be remembered, to detect duplicates.
// Kafka Connect resends at most one batch, and a batch has fewer records than this.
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
