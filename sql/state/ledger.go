package state

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"tidelta/sql"
)

// Digest stands for one _id and what it holds, which may be nothing.
type Digest [8]byte

// DigestOf hashes an _id and its content, which is nil if the document is absent.
func DigestOf(documentID string, content []byte) (d Digest) {
	hash := xxhash.NewWithSeed(xxhash.Sum64String(documentID))
	_, _ = hash.Write(content) // it never fails
	binary.BigEndian.PutUint64(d[:], hash.Sum64())
	return d
}

// ClaimOutcome says what a batch may do about one id in one index.
type ClaimOutcome int

const (
	// Lost means that a higher ticket has the id and may yet fail, or that the ledger was emptied. The batch
	// sends nothing, and reads the id again.
	Lost ClaimOutcome = iota
	// Overtaken means that a higher ticket has made the id's documents searchable. The batch sends nothing.
	Overtaken
	// Won means that the batch sends each document that the index is not known to hold.
	Won
)

// Claim is a batch's right to write, or to skip, one id in one index. A skip needs it too: that is what
// keeps an older batch from writing afterwards.
type Claim struct {
	Target  *Target
	ID      int64
	Digests []byte // of each _id as the batch has built it, one after another

	Outcome ClaimOutcome
	// Unchanged is set if the index holds all that Digests stand for, so that nothing needs confirming.
	Unchanged bool

	held  []byte // the digests of what the index is known to hold
	empty bool   // the id was never written to it
}

// Has reports whether the index is known to hold a document, or to lack one that is absent.
func (c *Claim) Has(digest Digest, absent bool) bool {
	if c.Unchanged || absent && c.empty {
		return true
	}
	for at := 0; at < len(c.held); at += len(digest) {
		if bytes.HasPrefix(c.held[at:], digest[:]) {
			return true
		}
	}
	return false
}

// ledgerRow is the key of a row of the ledger.
type ledgerRow struct {
	Key int32
	ID  int64
}

// MakeClaims claims each id for a ticket, in one statement, and fills in the outcomes. No two may be of
// the same index and id.
func MakeClaims(ctx context.Context, db *sql.DB, ticket int64, claims []*Claim) error {
	if len(claims) == 0 {
		return nil
	}
	open := make(map[ledgerRow]*Claim, len(claims))
	keys, ids, digests := make([]int32, len(claims)), make([]int64, len(claims)), make([][]byte, len(claims))
	for i, c := range claims {
		keys[i], ids[i], digests[i] = c.Target.LedgerKey, c.ID, c.Digests
		open[ledgerRow{keys[i], c.ID}] = c
	}
	var won []struct {
		Key        int32
		ID, Floor  int64
		Confirmed  bool
		Superseded []byte
	}
	reads := ledgerReads()
	sql.Collect(reads, &won, query("ledger/claim"), ticket, keys, ids, digests)
	if err := db.Run(ctx, reads); err != nil {
		return err
	}
	for _, row := range won {
		c := open[ledgerRow{row.Key, row.ID}]
		c.Outcome, c.Unchanged, c.held = Won, row.Confirmed, row.Superseded
		// A missing row proves that nothing was written only if the ledger has lost none since the index was made.
		c.empty = row.Superseded == nil && c.Target.EmptyAt > row.Floor
		delete(open, ledgerRow{row.Key, row.ID})
	}
	if len(open) == 0 {
		return nil
	}
	if len(won) == 0 {
		if err := db.Do(ctx, query("ledger/set_floor")); err != nil {
			return err
		}
	}
	return findOvertaken(ctx, db, ticket, open)
}

func ledgerReads() *sql.Reads {
	var reads sql.Reads
	sql.CollectValues(&reads, new([]bool), query("ledger/plan"))
	return &reads
}

func findOvertaken(ctx context.Context, db *sql.DB, ticket int64, lost map[ledgerRow]*Claim) error {
	var keys []int32
	var ids []int64
	for row := range lost {
		keys, ids = append(keys, row.Key), append(ids, row.ID)
	}
	var overtaken []ledgerRow
	reads := ledgerReads()
	sql.Collect(reads, &overtaken, query("ledger/overtaken"), ticket, keys, ids)
	err := db.Run(ctx, reads)
	for _, row := range overtaken {
		lost[row].Outcome = Overtaken
	}
	return err
}

// Written is the ids that one ticket has written, by the LedgerKey of each index.
type Written struct {
	Ticket int64
	IDs    map[int32][]int64
}

// Confirm records that documents are searchable, for the ids whose claim the ticket still holds.
func Confirm(ctx context.Context, db *sql.DB, written Written) error {
	if len(written.IDs) == 0 {
		return nil
	}
	var batch sql.Batch
	batch.Add(query("ledger/plan"))
	for key, ids := range written.IDs {
		batch.Add(query("ledger/confirm"), written.Ticket, key, ids)
	}
	return db.Send(ctx, "ledger/confirm", &batch)
}

// PruneLedger removes the rows of indexes that are no longer written.
func PruneLedger(ctx context.Context, db *sql.DB) error {
	const page = 20_000
	for {
		if removed, err := db.Exec(ctx, query("ledger/prune"), page); err != nil || removed < page {
			return err
		}
	}
}
