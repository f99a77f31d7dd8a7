package edits

import "pgregory.net/rapid"

// The dice type draws uniformly distributed numbers. The rapid library's own integers favour small values, which would upset the
// balance of inserts and deletes. So each number is built from rapid's booleans, which are fair and still shrink towards zero.
type dice struct{ t *rapid.T }

var coin = rapid.Bool()

func (d dice) below(limit int) int {
	roll, sides := 0, 1
	for sides < 16*limit { // a range much larger than limit keeps the modulo bias small
		roll, sides = 2*roll, 2*sides
		if coin.Draw(d.t, "coin") {
			roll++
		}
	}
	return roll * limit / sides
}

func pick[T any](d dice, choices []T) T { return choices[d.below(len(choices))] }
