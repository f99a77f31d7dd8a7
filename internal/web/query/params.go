package query

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"tidelta/transforms"
)

// These limits bound the work of one Query API request. They are documented in docs/reference/query-api.md.
const (
	defaultLimit  = 50  // the default number of search results on a page, as in HCL's Query service
	maxLimit      = 500 // the most search results on a page
	maxKeys       = 200 // the most ids, part numbers or identifiers in one request
	maxTextLength = 256 // the most characters in a search term, part number or identifier
)

// Refusal is an error that is sent to the HTTP client as JSON.
type Refusal struct {
	Status    int    `json:"-"`
	Message   string `json:"error"`
	Parameter string `json:"parameter,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

func invalid(parameter, format string, args ...any) *Refusal {
	return &Refusal{http.StatusBadRequest, parameter + " " + fmt.Sprintf(format, args...), parameter}
}

// params reads the URL parameters of a request, and keeps the first validation error in err. An empty value counts as absent.
type params struct {
	values url.Values
	err    error
	digest uint64 // a hash of the parameters read so far; requests with equal hashes do the same work
}

func (p *params) refuse(name, format string, args ...any) {
	if p.err == nil {
		p.err = invalid(name, format, args...)
	}
}

func (p *params) list(name string, most, maxLength int) (values []string) {
	p.addToDigest("\xff" + name) // \xff separates names from values, since valid UTF-8 never has this byte
	for _, value := range p.values[name] {
		switch value := strings.TrimSpace(value); {
		case value == "" || slices.Contains(values, value):
		case !utf8.ValidString(value):
			p.refuse(name, "is not URL-encoded UTF-8, in which %% is written %%25")
		case utf8.RuneCountInString(value) > maxLength:
			p.refuse(name, "is longer than %d characters", maxLength)
		case len(values) == most:
			p.refuse(name, "has more values than the limit of %d", most)
			return values
		default:
			values = append(values, value)
			p.addToDigest(value)
		}
	}
	return values
}

var digestSeed = maphash.MakeSeed()

func (p *params) addToDigest(text string) {
	p.digest = maphash.Comparable(digestSeed, [2]uint64{p.digest, maphash.String(digestSeed, text)})
}

func (p *params) texts(name string) []string { return p.list(name, maxKeys, maxTextLength) }

func (p *params) text(name string) string { return append(p.list(name, 1, maxTextLength), "")[0] }

func (p *params) asID(name, value string) string {
	id, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		p.refuse(name, "must be an id, which is a whole number, and not %q", value)
	}
	return strconv.FormatInt(id, 10)
}

func (p *params) id(name string) string {
	if value := p.text(name); value != "" {
		return p.asID(name, value)
	}
	return ""
}

func (p *params) ids(name string) (ids []string) {
	for _, value := range p.texts(name) {
		ids = transforms.AppendNew(ids, p.asID(name, value)) // 1 and 01 are the same id
	}
	return ids
}

func (p *params) number(name string, byDefault, most int) int {
	value := p.text(name)
	if value == "" {
		return byDefault
	}
	number, err := strconv.Atoi(value)
	if err != nil || number < 0 || number > most {
		p.refuse(name, "must be a whole number from 0 to %d, and not %q", most, value)
	}
	return number
}

const amountPattern = `-?(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})`

var amount = regexp.MustCompile("^" + amountPattern + "$")

func (p *params) amount(name string) string {
	value := p.text(name)
	if value != "" && !amount.MatchString(value) {
		p.refuse(name, "must be a number such as 19.99, and not %q", value)
	}
	return value
}

func (p *params) flag(name string) bool {
	value := p.text(name)
	set, err := strconv.ParseBool(value)
	if value != "" && err != nil {
		p.refuse(name, "must be true or false, and not %q", value)
	}
	return set
}
