package edits

import "pgregory.net/rapid"

// dice draws evenly. rapid's own numbers favour the small, which would upset the balance of
// inserts and deletes; its coins are fair, and shrink towards the first choice.
type dice struct{ t *rapid.T }

var coin = rapid.Bool()

func (d dice) below(limit int) int {
	roll, sides := 0, 1
	for sides < 16*limit { // enough sides that no result is much likelier than another
		roll, sides = 2*roll, 2*sides
		if coin.Draw(d.t, "coin") {
			roll++
		}
	}
	return roll * limit / sides
}

func pick[T any](d dice, choices []T) T { return choices[d.below(len(choices))] }
