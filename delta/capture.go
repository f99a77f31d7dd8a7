package delta

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// alterEach gives up after maxBusyTables failures to lock a table. Each failure blocks the shop's writes for a quarter second.
const maxBusyTables = 4

const insufficientPrivilege = "42501"

// InstallCapture puts triggers on the shop's tables, and creates the tidelta schema if that is missing. It is safe to repeat.
func InstallCapture(ctx context.Context, capture changes.Capture, env string) error {
	_, err := state.ReadInstallation(ctx, capture.DB, env)
	if errors.Is(err, sql.ErrNotInstalled) {
		err = capture.DB.MigrateAsOwner(ctx, env)
	}
	// A DBA may lack the right to read the tidelta schema. The install script then obtains that right, or says how to get it.
	if err != nil && sql.Code(err) != insufficientPrivilege {
		return err
	}
	return alterEach(ctx, capture.Tables(), capture.Install)
}

// RemoveCapture removes the triggers. It is safe to repeat.
func RemoveCapture(ctx context.Context, capture changes.Capture) error {
	functions, err := capture.Functions(ctx)
	if err != nil {
		return err
	}
	return alterEach(ctx, functions, capture.Remove)
}

// alterEach calls alter for each name in the queue. If a table is locked, alterEach moves it to the end of the queue,
// because the transaction that has the lock will probably end soon.
func alterEach(ctx context.Context, queue []string, alter func(context.Context, string) error) error {
	for busy := 0; len(queue) > 0; queue = queue[1:] {
		err := alter(ctx, queue[0])
		if err == nil {
			continue
		}
		if !errors.Is(err, changes.ErrTableBusy) {
			return err
		}
		busy++
		if busy == maxBusyTables {
			return fmt.Errorf("gave up rather than block the shop (%w); run this again when it has ended. Still to do: %s", err, strings.Join(queue, ", "))
		}
		queue = append(queue, queue[0])
	}
	return nil
}
