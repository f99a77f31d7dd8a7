package debezium

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"
)

// unavailable is Debezium's placeholder for a large text that is not in the source's log.
const unavailable = "__debezium_unavailable_value"

// Value is a column's value, as text that PostgreSQL casts to the column's type without loss.
type Value struct {
	Text        string
	Null        bool
	Unavailable bool
}

// fieldType is a node of a Kafka Connect schema.
type fieldType struct {
	Field      string      `json:"field"`
	Name       string      `json:"name"`
	Fields     []fieldType `json:"fields"`
	Parameters struct {
		Scale string `json:"scale"`
	} `json:"parameters"`
}

func (t *fieldType) rowTypes() map[string]fieldType {
	if t == nil {
		return nil
	}
	types := map[string]fieldType{}
	for _, part := range t.Fields {
		if part.Field == "after" {
			for _, column := range part.Fields {
				types[column.Field] = column
			}
		}
	}
	return types
}

var (
	errEncodedNumber = &SettingError{"a number that cannot be read exactly", "set decimal.handling.mode=string in the connector"}
	errNumericTime   = &SettingError{"a time in an unknown unit", useISOTimes}
	errWrappedTime   = &SettingError{"a time in nanoseconds, which wrap around after the year 2262", useISOTimes}
)

const (
	useISOTimes   = "set time.precision.mode=isostring in the connector"
	nanoTimestamp = "io.debezium.time.NanoTimestamp"
)

// Value converts a field to a PostgreSQL column's type. It returns a SettingError if the connector is set up wrongly.
// Any other error means that this row's value is bad.
func (m *Message) Value(field string, raw json.RawMessage, columnType string) (Value, error) {
	if len(raw) == 0 || raw[0] == 'n' {
		return Value{Null: true}, nil
	}
	text, quoted, err := literal(raw, m.types[field])
	if err != nil || text == unavailable {
		return Value{Null: true, Unavailable: true}, err
	}
	switch columnType {
	case "int2", "int4", "int8":
		text, err = integer(text, quoted, 8*int(columnType[3]-'0'))
	case "numeric", "float4", "float8":
		text, err = number(text, quoted)
	case "timestamp", "date", "timestamptz":
		text, err = wallClock(text, quoted, m.types[field].Name)
	default:
		text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "") // PostgreSQL refuses invalid UTF-8 and NUL
	}
	return Value{Text: text}, err
}

// literal returns a JSON field's value as text. quoted is true if the field was a JSON string or an encoded decimal.
func literal(raw json.RawMessage, t fieldType) (text string, quoted bool, err error) {
	var decimal struct {
		Scale int    `json:"scale"`
		Value []byte `json:"value"`
	}
	switch {
	case raw[0] == '{' && json.Unmarshal(raw, &decimal) == nil && decimal.Value != nil:
	case raw[0] != '"':
		return string(raw), false, nil
	case t.Name == "org.apache.kafka.connect.data.Decimal":
		decimal.Scale, _ = strconv.Atoi(t.Parameters.Scale) // Kafka Connect always writes the scale
		if err := json.Unmarshal(raw, &decimal.Value); err != nil {
			return "", true, fmt.Errorf("not base64: %w", err)
		}
	default:
		err = json.Unmarshal(raw, &text)
		return text, true, err
	}
	text, err = fromTwosComplement(decimal.Value, decimal.Scale)
	return text, true, err
}

func fromTwosComplement(bytes []byte, scale int) (string, error) {
	const mostDigits = 1000 // PostgreSQL's limit, and far past Db2's and Oracle's
	if max(scale, -scale, len(bytes)) > mostDigits {
		return "", errors.New("a number with too many digits")
	}
	unscaled := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	exact, _ := new(big.Rat).SetString(fmt.Sprintf("%de%d", unscaled, -scale))
	return exact.FloatString(max(scale, 0)), nil
}

var plainDecimal = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)

func integer(text string, quoted bool, bits int) (string, error) {
	if _, err := strconv.ParseInt(text, 10, bits); err == nil {
		return text, nil
	}
	if flag, ok := flags[text]; ok && !quoted {
		return flag, nil
	}
	whole, fraction, hasPoint := strings.Cut(text, ".")
	// Refuse an unquoted number with a decimal point. The connector had it as a double, which may have rounded a large id.
	if !plainDecimal.MatchString(text) || hasPoint && !quoted {
		return "", errEncodedNumber
	}
	if _, err := strconv.ParseInt(whole, 10, bits); err != nil || strings.Trim(fraction, "0") != "" {
		return "", fmt.Errorf("%.40s, which is no integer of %d bits", text, bits)
	}
	return whole, nil
}

var (
	flags      = map[string]string{"true": "1", "false": "0"}
	notNumbers = map[string]string{
		"NaN": "NaN", "NAN": "NaN", "Infinity": "Infinity", "POSITIVE_INFINITY": "Infinity", "-Infinity": "-Infinity", "NEGATIVE_INFINITY": "-Infinity",
	}
)

func number(text string, quoted bool) (string, error) {
	if word, ok := notNumbers[text]; ok {
		return word, nil
	}
	if quoted && !plainDecimal.MatchString(text) {
		return "", errEncodedNumber
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil {
		return "", fmt.Errorf("%.40s, which is no number that a double can hold", text)
	}
	return text, nil
}

// Debezium can send a time as a number of units since 1970. timeUnits has a converter for each schema type, which sets the unit.
var timeUnits = map[string]func(int64) time.Time{
	"io.debezium.time.Timestamp":              time.UnixMilli,
	"org.apache.kafka.connect.data.Timestamp": time.UnixMilli,
	"io.debezium.time.MicroTimestamp":         time.UnixMicro,
	nanoTimestamp:                             func(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds) },
	"io.debezium.time.Date":                   fromDays,
	"org.apache.kafka.connect.data.Date":      fromDays,
}

func fromDays(days int64) time.Time { return time.Unix(days*24*60*60, 0) }

// wallClock formats a Debezium time in UTC. A timestamp without a time zone keeps its value: Debezium writes it as if it were
// UTC, and PostgreSQL ignores the final Z for a column without a zone.
func wallClock(text string, quoted bool, unit string) (string, error) {
	var at time.Time
	var err error
	switch {
	case !quoted:
		count, err := strconv.ParseInt(text, 10, 64)
		if err != nil || timeUnits[unit] == nil {
			return "", errNumericTime
		}
		// Detect a nanosecond count that overflowed int64. A real count is a multiple of 1000, and a wrapped one is not.
		if unit == nanoTimestamp && count%int64(time.Microsecond) != 0 {
			return "", errWrappedTime
		}
		at = timeUnits[unit](count)
	case text == "infinity" || strings.HasPrefix(text, "+"): // "+" starts a year of five digits or more
		return "infinity", nil
	case strings.HasPrefix(text, "-"):
		return "-infinity", nil
	case strings.Contains(text, "T"):
		at, err = time.Parse(time.RFC3339Nano, text)
	default:
		at, err = time.Parse("2006-01-02Z07:00", text)
	}
	at = at.UTC()
	switch {
	case err != nil:
		return "", fmt.Errorf("%.40q, which is no time", text)
	case at.Year() < 1:
		return "-infinity", nil
	case at.Year() > 9999:
		return "infinity", nil
	}
	return at.Format(time.RFC3339Nano), nil
}
