package extract

import (
	"regexp"
	"strings"
)

// Location is an attachment asset as the database describes it.
type Location struct {
	Directory string // STORE.DIRECTORY
	Path      string // ATCHAST.ATCHASTPATH: a path below Directory, or a URL
	MIME      string // ATCHAST.MIMETYPE, which may be wrong or empty
}

var (
	urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)
	// These patterns match raw text, because a URL that does not parse can still contain secrets.
	urlUser  = regexp.MustCompile(`://[^?]*@`)
	urlQuery = regexp.MustCompile(`(?s)(://[^?]*\?).+`)
	// urlCutUser matches a password that contains "?", which urlQuery would mistake for a query.
	urlCutUser = regexp.MustCompile(`(?s)://[^/]*\?.*@.*`)
)

// IsURL reports whether Path is a URL rather than a file.
func (l Location) IsURL() bool { return urlScheme.MatchString(l.path()) }

// String names the location for people, without a URL's password or query.
func (l Location) String() string {
	if l.IsURL() {
		return redact(l.path())
	}
	return l.file()
}

func (l Location) path() string {
	return strings.ReplaceAll(strings.TrimSpace(l.Path), `\`, "/")
}

// file is the path below the root. It keeps "..", since os.Root refuses a path that leaves the root.
func (l Location) file() string {
	separator := func(r rune) bool { return r == '/' || r == '\\' }
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(l.Directory)+"/"+l.path(), separator), "/")
}

func redact(s string) string {
	s = urlCutUser.ReplaceAllString(s, "://...")
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(s, "://...@"), "${1}...")
}
