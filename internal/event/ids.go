package event

import (
	"strconv"

	"github.com/goccy/go-json"
)

// IDs is encoded in JSON as a list of strings, because some JSON parsers round numbers above 2^53.
type IDs []int64

func (ids IDs) MarshalJSON() ([]byte, error) {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = strconv.FormatInt(id, 10)
	}
	return json.Marshal(texts)
}

func (ids *IDs) UnmarshalJSON(data []byte) error {
	var texts []string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	*ids = make(IDs, len(texts))
	for i, text := range texts {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return err
		}
		(*ids)[i] = id
	}
	return nil
}
