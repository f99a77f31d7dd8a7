package mirrordb

import (
	"strings"
	"testing"
	"time"
)

func TestStatusNamesWhatKeepsTheMirrorFromItsSource(t *testing.T) {
	now := time.Now()
	ready, lately, longAgo := Progress{Copied: "yes"}, now.Add(-70*time.Second), now.Add(-time.Hour)
	for want, saved := range map[string]Saved{
		"":                         {Progress: ready, Health: Health{HeardAt: lately, Delay: 30 * time.Second}},
		"start the connector":      {},
		"1 of 3 tables, 40 rows":   {Progress: Progress{Snapshot: Snapshot{Running: true, Tables: 3, Scanned: []string{"attr"}, Rows: 40}}},
		"has been silent for 1h0m": {Progress: ready, Health: Health{HeardAt: longAgo, AskedAt: longAgo}},
		"is 1h0m0s behind":         {Progress: ready, Health: Health{HeardAt: longAgo, Delay: time.Hour, Unread: 9}},
		"does not answer signals":  {Progress: ready, Health: Health{HeardAt: now, AskedAt: longAgo}},
		"restart its task: POST /connectors/shop/tasks/0/restart": {
			Progress: Progress{Copied: "yes", Source: Source{Name: "shop"}}, Health: Health{HeardAt: now, AwaitedSince: longAgo}},
		"has passed over records":   {Progress: Progress{Copied: "yes", Incomplete: "a gap", PassedOver: true}, RefreshAsked: true},
		"search serves what it had": {Progress: ready, Health: Health{HeardAt: longAgo, Stopped: "Avro"}},
		"during the first snapshot": {Progress: Progress{Copied: "yes", Settling: true}},
		"until its refresh ends":    {Progress: Progress{Copied: "yes", Incomplete: "a gap"}, RefreshAsked: true},
	} {
		saved.Now = now
		problems := saved.Status().Problems
		if len(problems) != min(len(want), 1) || !strings.Contains(strings.Join(problems, ""), want) {
			t.Errorf("got %q, want %q", problems, want)
		}
	}
}
