package sql

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// NoticeTopic groups notices that one part of tidelta raises and clears.
type NoticeTopic string

const (
	NoticeAlias      NoticeTopic = "alias"       // an alias is not ours, so our writes are not searched
	NoticeCycle      NoticeTopic = "cycle"       // categories are their own ancestors
	NoticeFieldLimit NoticeTopic = "field-limit" // an index maps no more fields
	NoticeHealing    NoticeTopic = "healing"     // healing has stopped short of a mass delete
)

// Notice is a standing condition that an operator should know of.
type Notice struct {
	Topic   NoticeTopic `json:"topic"`
	Key     string      `json:"key"`
	Message string      `json:"message"`
	Since   time.Time   `json:"since"`
}

// Notices lists them all.
func (db *DB) Notices(ctx context.Context) ([]Notice, error) {
	return all(ctx, db, pgx.RowToStructByPos[Notice], "notice/list")
}

// RaiseNotice records a condition, and logs it if no instance has yet.
func (db *DB) RaiseNotice(ctx context.Context, topic NoticeTopic, key, message string) error {
	added, err := db.exec(ctx, "notice/raise", topic, key, message)
	if added > 0 {
		slog.Warn(message)
	}
	return err
}

// SetNotices makes messages, by key, the only notices of a topic.
func (db *DB) SetNotices(ctx context.Context, topic NoticeTopic, messages map[string]string) error {
	for key, message := range messages {
		if err := db.RaiseNotice(ctx, topic, key, message); err != nil {
			return err
		}
	}
	return db.KeepNotices(ctx, topic, slices.Collect(maps.Keys(messages)))
}

// KeepNotices clears the notices of a topic but for those with one of the keys.
func (db *DB) KeepNotices(ctx context.Context, topic NoticeTopic, keys []string) error {
	return db.do(ctx, "notice/keep_only", topic, keys)
}

// NoteCycles records the cycles that a batch met, and clears those through its categories that it did not.
func (db *DB) NoteCycles(ctx context.Context, categories []int64, cycles [][]int64) error {
	var keys []string
	for _, cycle := range cycles {
		key := strings.Trim(fmt.Sprint(cycle), "[]")
		keys = append(keys, key)
		if err := db.RaiseNotice(ctx, NoticeCycle, key, fmt.Sprintf("the categories %v form a cycle in CATGRPREL; no path goes round it", cycle)); err != nil {
			return err
		}
	}
	return db.do(ctx, "notice/clear_cycles", categories, keys)
}

// NoteFieldLimit records that an index maps no more fields.
func (db *DB) NoteFieldLimit(ctx context.Context, index string) error {
	return db.RaiseNotice(ctx, NoticeFieldLimit, index,
		"the index "+index+" has reached its field limit: new fields named after ids are in the source only (category_ids and path still find them)")
}
