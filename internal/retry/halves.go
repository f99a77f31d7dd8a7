package retry

import "slices"

// InHalves bisects items, to isolate a failing item or to reach a batch size that works. It calls try with all the items.
// Whenever try returns split = true, it calls try again with each half. A single item is never split.
func InHalves[T any](items []T, try func(part []T) (split bool, err error)) error {
	split, err := try(items)
	if err != nil || !split || len(items) <= 1 {
		return err
	}
	for half := range slices.Chunk(items, (len(items)+1)/2) {
		if err := InHalves(half, try); err != nil {
			return err
		}
	}
	return nil
}
