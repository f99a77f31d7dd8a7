package consumer

import (
	"testing"

	"tidelta/internal/index"
)

func TestBatchesShrinkAfterOneThatWasTooLargeAndGrowBack(t *testing.T) {
	var sizes batchSizes
	sizes.note(index.Product, nil)
	sizes.note(index.Category, nil)
	sizes.noteTooLarge(index.Product, 100)
	if entries, categories := sizes.next(index.Product), sizes.next(index.Category); entries != 50 || categories != BatchSize {
		t.Errorf("the next batches have %d entries and %d categories", entries, categories)
	}
	batches := 1
	for sizes.next(index.Product) < BatchSize && batches < 1000 {
		batches++
	}
	if batches < 10 || batches > 100 {
		t.Errorf("it takes %d batches to be back at the full size", batches)
	}
}
