package search

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// writeSuffix makes of an index's name the alias that every write goes through. The engine creates a missing index for
// a write, and also for a versioned delete, which require_alias does not cover. It cannot create one of this name,
// because only an alias may have capitals.
const writeSuffix = ".WRITE"

// lacksWriteAlias reports whether an operation failed because its alias leads to no index, or to several.
func lacksWriteAlias(failure *Error) bool {
	return failure.Type == "invalid_index_name_exception" || failure.Type == "index_not_found_exception" || hasSeveralIndexes(failure)
}

// aliasFailure returns the error of a refusal that lacksWriteAlias, and otherwise nil.
func aliasFailure(refusal Refusal) *Error {
	failure, ok := errors.AsType[*Error](refusal.Err)
	if !ok || !lacksWriteAlias(failure) {
		return nil
	}
	return failure
}

// hasSeveralIndexes is true once a snapshot has been restored under another name, with its aliases.
func hasSeveralIndexes(failure *Error) bool {
	return failure.Type == "illegal_argument_exception" && strings.HasPrefix(failure.Reason, "no write index is defined")
}

// addWriteAlias mends the alias of an index that an earlier release made, or that was restored. It fails if the index is gone.
func (c *Client) addWriteAlias(ctx context.Context, index string, failure *Error) error {
	request := esapi.IndicesPutAliasRequest{Index: []string{index}, Name: index + writeSuffix}
	if hasSeveralIndexes(failure) {
		request.Body = strings.NewReader(`{"is_write_index":true}`)
	}
	return c.do(ctx, request, nil)
}

// indexOf returns the index of an operation.
func (b *Bulk) indexOf(position int) string {
	_, rest, _ := bytes.Cut(b.body[b.starts[position]:], []byte(`"_index":"`))
	index, _, _ := bytes.Cut(rest, []byte(writeSuffix))
	return string(index)
}
