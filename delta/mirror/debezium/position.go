package debezium

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/goccy/go-json"
)

// logPlace has each connector's fields for a change's position in the database's log.
type logPlace struct {
	CommitLSN string `json:"commit_lsn"` // Db2

	CommitSCN  string `json:"commit_scn"` // Oracle
	RedoThread int    `json:"redo_thread"`

	Sequence string `json:"sequence"` // PostgreSQL: the previous commit and this change, as a JSON list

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

// Position is a place in a log. slices.Compare orders positions as the connector sends its changes.
type Position []uint64

// Position returns the log that a change is in, and its position there or nil. Only an Oracle cluster has several logs.
func (s Source) Position() (log int, at Position) {
	switch s.Connector {
	case Db2:
		// change_lsn is ignored, since the connector can send the changes of one commit out of that order.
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

// bareList turns logPlace.Sequence into comma-separated numbers. The first is null until the connector sees a commit.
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
