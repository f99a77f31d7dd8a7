package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"tidelta/internal/retry"
)

// ErrTimeZone means that the time zone setting for the Commerce timestamps is invalid, or is required but missing.
var ErrTimeZone = errors.New("check TIDELTA_DATABASE_TIMEZONE")

var utcOffset = regexp.MustCompile(`^(?i:UTC|GMT)? ?([+-]?)(\d{1,2})(?::?(\d\d))?$`)

// ZoneName converts the time zone setting to a name that PostgreSQL reads correctly. People write Tokyo's offset as +09:00 or
// UTC+9, but PostgreSQL takes those to mean nine hours west of UTC.
func ZoneName(setting string) string {
	offset := utcOffset.FindStringSubmatch(setting)
	if offset == nil {
		return cmp.Or(setting, "UTC")
	}
	east, west := "+", "-"
	if offset[1] == "-" {
		east, west = west, east
	}
	hours, minutes := strings.Repeat("0", 2-len(offset[2]))+offset[2], cmp.Or(offset[3], "00")
	return fmt.Sprintf("<%s%s%s>%s%s:%s", east, hours, minutes, west, hours, minutes)
}

// RequireZone returns a fatal ErrTimeZone unless tidelta knows the time zone of the Commerce timestamps.
func (db *DB) RequireZone(ctx context.Context) error {
	own, err := Row[struct {
		Name string
		UTC  bool
	}](ctx, db, query("session/own_zone"))
	switch {
	case IsDataError(err):
		return retry.Fatal(fmt.Errorf("%w: %w", ErrTimeZone, err))
	case err == nil && !db.zoneGiven && !own.UTC:
		return retry.Fatal(fmt.Errorf("%w: it is not set, and the database's own zone is %s, so the Commerce timestamps "+
			"could be in that zone or in UTC: set it to the zone that Commerce runs in", ErrTimeZone, own.Name))
	}
	return err
}
