package search

import (
	"bytes"
	"context"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"
)

// Every write goes through the alias <index>.WRITE. Otherwise a late write to a deleted index would auto-create it. The engine
// cannot create an index under the alias's name, because index names may not contain capitals. The option require_alias is not
// enough, since it does not apply to versioned deletes.
const writeSuffix = ".WRITE"

func lacksWriteAlias(err error) bool {
	e := errorIn(err)
	return e.Type == "invalid_index_name_exception" || e.Type == "index_not_found_exception" || hasSeveralIndexes(e)
}

// hasSeveralIndexes reports whether e says that an alias is on several indexes. Restoring an index under a new name causes that.
func hasSeveralIndexes(e Error) bool {
	return e.Type == "illegal_argument_exception" && strings.HasPrefix(e.Reason, "no write index is defined")
}

// addWriteAlias points <index>.WRITE at the index, and fails if the index is gone. The alias can be missing or ambiguous if the
// index was restored from an engine snapshot or made by an older tidelta.
func (c *Client) addWriteAlias(ctx context.Context, index string, failure error) error {
	request := esapi.IndicesPutAliasRequest{Index: []string{index}, Name: index + writeSuffix}
	if hasSeveralIndexes(errorIn(failure)) {
		request.Body = strings.NewReader(`{"is_write_index":true}`)
	}
	return c.call(ctx, request, nil)
}

func (b *Bulk) indexOf(position int) string {
	_, rest, _ := bytes.Cut(b.body[b.starts[position]:], []byte(`"_index":"`))
	index, _, _ := bytes.Cut(rest, []byte(writeSuffix))
	return string(index)
}
