package mirror

import "github.com/cespare/xxhash/v2"

// duplicateWindow is how many recent records are remembered. It exceeds the one batch that Kafka Connect may resend.
const duplicateWindow = 8192

// duplicates has the hashes of the latest records, since a producer that is not idempotent may write a batch twice.
// Debezium stamps each change and notification with the time, so equal records are always duplicates.
type duplicates struct{ newer, older map[uint64]bool }

// isRepeat remembers a record's value, and reports whether the value has come before.
func (d *duplicates) isRepeat(value []byte) bool {
	hash := xxhash.Sum64(value)
	seen := d.newer[hash] || d.older[hash]
	if d.newer == nil || len(d.newer) >= duplicateWindow {
		d.newer, d.older = make(map[uint64]bool, duplicateWindow), d.newer
	}
	d.newer[hash] = true
	return seen
}
