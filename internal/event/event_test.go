package event

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestEveryCauseGivesAReasonToRebuild(t *testing.T) {
	// An index counts as needing a rebuild only if a reason is stored with it. So an empty reason would mean no rebuild.
	for cause := range traits {
		if cause.Traits().WhyRebuild == "" {
			t.Errorf("%s gives none", cause)
		}
	}
	if why := Cause("from-the-future").Traits().WhyRebuild; !strings.Contains(why, "from-the-future") {
		t.Errorf("an unknown cause gives %q", why)
	}
}

func TestWhatChangedIsAnOptionalFieldOfTheFirstFormat(t *testing.T) {
	const first = `{"tidelta":1,"kind":"product","ids":["420"],"action":"U","cause":"capture","claimed_at":"2026-03-01T12:00:00Z"}`
	want := Event{Kind: "product", IDs: IDs{420}, Action: Update, Cause: CauseCapture, TakenAt: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)}
	if got, err := Decode([]byte(first)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("an event of the first release reads as %+v, %v", got, err)
	}

	// Setting Changed must add one field to the first release's JSON, and alter nothing else.
	want.Changed = "inventory"
	encoded, err := want.Encode()
	if err != nil || strings.Replace(string(encoded), `"changed":"inventory",`, "", 1) != first {
		t.Errorf("a narrowed event is %s, %v", encoded, err)
	}
	if got, err := Decode(encoded); err != nil || got.FollowUp("category", Build, Bulk, IDs{5}).Changed != "inventory" {
		t.Errorf("it reads as %+v, %v", got, err)
	}
}

func TestANewerFormatIsRefusedWhateverItsFields(t *testing.T) {
	if _, err := Decode([]byte(`{"tidelta":2,"ids":{"from":1}}`)); !errors.As(err, new(*NewerFormatError)) {
		t.Errorf("it gives %v", err)
	}
}

func FuzzWhatDecodesCanBePublishedAgain(f *testing.F) {
	f.Add([]byte(`{"tidelta":1,"kind":"product","ids":["420"],"action":"next","cause":"delta","trail":["7"],"ticket":5,` +
		`"claimed_at":"2026-03-01T12:00:00+23:00","journey":{"kind":"product","id":"1","count":1,"began":"2026-03-01T12:00:00Z"}}`))
	f.Add([]byte(`{"tidelta":1,"kind":"product","ids":["420"],"action":"U","claimed_at":"2026-03-01T12:00:00+24:00"}`))
	f.Add([]byte(`{"\`))
	f.Add([]byte(`{"tidelta":1,"other":` + strings.Repeat("[", 100_000)))
	f.Fuzz(func(t *testing.T, value []byte) {
		e, err := Decode(value)
		if err != nil {
			return
		}
		encoded, err := e.FollowUp(e.Kind, Build, Bulk, e.IDs).Encode()
		if err == nil {
			_, err = Decode(encoded)
		}
		if err != nil {
			t.Errorf("a follow-up of %q gives %v", value, err)
		}
	})
}
