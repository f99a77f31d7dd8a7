package debezium

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// logPlace has Debezium's fields for a change's position in the log, which differ by database.
type logPlace struct {
	CommitLSN string `json:"commit_lsn"` // Db2

	CommitSCN  string `json:"commit_scn"` // Oracle
	RedoThread int    `json:"redo_thread"`

	Sequence string `json:"sequence"` // PostgreSQL: a JSON list of two LSNs, the previous commit's and this change's

	File string `json:"file"` // MySQL
	Byte uint64 `json:"pos"`
	Row  uint64 `json:"row"`
	GTID string `json:"gtid"`

	TransactionID json.RawMessage `json:"txId"` // Oracle and PostgreSQL
}

func (p logPlace) transaction() string {
	id := strings.Trim(string(p.TransactionID), `"`)
	if id == "null" {
		id = ""
	}
	return cmp.Or(id, p.CommitLSN, p.GTID)
}

// Position is a place in a database's transaction log. slices.Compare sorts positions in the order that Debezium sends changes.
type Position []uint64

// Position returns which log a change is in, and its place there (nil if unknown). Only Oracle has several logs, one per node.
func (s Source) Position() (log int, at Position) {
	switch s.Connector {
	case Db2:
		// Use only commit_lsn. Within one commit, the connector may not send the changes in change_lsn order.
		return 0, numbers(16, strings.Split(s.CommitLSN, ":")...)
	case Oracle:
		return s.RedoThread, numbers(10, s.CommitSCN)
	case PostgreSQL:
		return 0, numbers(10, strings.Split(bareList.Replace(s.Sequence), ",")...)
	case MySQL:
		if file := numbers(10, s.File[strings.LastIndex(s.File, ".")+1:]); file != nil {
			return 0, append(file, s.Byte, s.Row)
		}
	}
	return 0, nil
}

// bareList turns logPlace.Sequence, a JSON array of LSNs, into comma-separated numbers. The array starts with null until
// the connector has seen a commit.
var bareList = strings.NewReplacer(`"`, "", "[", "", "]", "", "null", "0")

func numbers(base int, texts ...string) (all Position) {
	for _, text := range texts {
		number, err := strconv.ParseUint(text, base, 64)
		if err != nil {
			break
		}
		all = append(all, number)
	}
	return all
}
