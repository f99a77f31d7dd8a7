package index

import (
	"strings"
	"testing"

	"tidelta/transforms"
)

func TestPanicInATransformIsARecordsFault(t *testing.T) {
	batch := Batch{stores: []transforms.Store{{ID: 1}}, write: func(*writer) error { panic("no such currency") }}
	if err := batch.Each(func(Document) error { return nil }); !IsRecordFault(err) || !strings.Contains(err.Error(), "no such currency") {
		t.Errorf("want a record's fault that names the cause, got %v", err)
	}
}
