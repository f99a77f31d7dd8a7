package retry

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestHalvingNarrowsDownToTheItemsAtFault(t *testing.T) {
	var tried [][]int
	err := InHalves([]int{1, 2, 3, 4, 5}, func(part []int) (bool, error) {
		tried = append(tried, part)
		return slices.Contains(part, 3), nil
	})
	if got, want := fmt.Sprint(tried), "[[1 2 3 4 5] [1 2 3] [1 2] [3] [4 5]]"; err != nil || got != want {
		t.Errorf("tried %s (%v), want %s", got, err, want)
	}
}

func TestHalvingStopsAtAnError(t *testing.T) {
	down, tries := errors.New("down"), 0
	err := InHalves([]int{1, 2, 3, 4}, func(part []int) (bool, error) {
		tries++
		if len(part) == 2 {
			return true, down
		}
		return true, nil
	})
	if !errors.Is(err, down) || tries != 2 {
		t.Errorf("got %v after %d tries", err, tries)
	}
}
