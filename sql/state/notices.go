package state

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"tidelta/sql"
)

// NoticeTopic is the kind of problem that a Notice describes. Each kind is raised and cleared by one part of tidelta.
type NoticeTopic string

const (
	NoticeAlias      NoticeTopic = "alias"       // someone else controls an alias, so shoppers do not see our writes
	noticeCycle      NoticeTopic = "cycle"       // categories are their own ancestors
	NoticeFieldLimit NoticeTopic = "field-limit" // an index has reached its limit on mapped fields
	NoticeOutbox     NoticeTopic = "outbox"      // the outbox has changes that this version cannot publish
)

// Notice is a lasting condition that `status` shows.
type Notice struct {
	Topic   NoticeTopic `json:"topic"`
	Key     string      `json:"key"`
	Message string      `json:"message"`
	Since   time.Time   `json:"since"`
}

// Notices lists every notice.
func Notices(ctx context.Context, db *sql.DB) ([]Notice, error) {
	return sql.Rows[Notice](ctx, db, query("notice/list"))
}

func raiseNotice(ctx context.Context, db *sql.DB, topic NoticeTopic, key, message string) error {
	added, err := db.Exec(ctx, query("notice/raise"), topic, key, message)
	if added > 0 {
		slog.Warn(message)
	}
	return err
}

// SetNotices replaces all the notices of a topic. messages maps each new notice's Key to its text.
func SetNotices(ctx context.Context, db *sql.DB, topic NoticeTopic, messages map[string]string) error {
	for key, message := range messages {
		if err := raiseNotice(ctx, db, topic, key, message); err != nil {
			return err
		}
	}
	return KeepNotices(ctx, db, topic, slices.Collect(maps.Keys(messages)))
}

// KeepNotices clears the notices of a topic, except for the given keys.
func KeepNotices(ctx context.Context, db *sql.DB, topic NoticeTopic, keys []string) error {
	return db.Do(ctx, query("notice/keep_only"), topic, keys)
}

// NoteCycles raises a notice for each given cycle in the category tree. It clears the notice of any earlier cycle that
// included one of the given categories and is no longer listed.
func NoteCycles(ctx context.Context, db *sql.DB, categories []int64, cycles [][]int64) error {
	var keys []string
	for _, cycle := range cycles {
		key := strings.Trim(fmt.Sprint(cycle), "[]")
		keys = append(keys, key)
		if err := raiseNotice(ctx, db, noticeCycle, key, fmt.Sprintf("the categories %v form a cycle in CATGRPREL; no path goes round it", cycle)); err != nil {
			return err
		}
	}
	return db.Do(ctx, query("notice/clear_cycles"), categories, keys)
}

// NoteFieldLimit raises a notice that an index has reached its limit on mapped fields.
func NoteFieldLimit(ctx context.Context, db *sql.DB, index string) error {
	return raiseNotice(ctx, db, NoticeFieldLimit, index,
		"the index "+index+" has reached its field limit: new fields named after ids are in the source only (category_ids and path still find them)")
}
