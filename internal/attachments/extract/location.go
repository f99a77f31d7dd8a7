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
	// These match text, because a URL that does not parse has secrets too.
	urlUser  = regexp.MustCompile(`://[^?]*@`)
	urlQuery = regexp.MustCompile(`(?s)(://[^?]*\?).+`)
	// A question mark within a password, which would pass for the query's.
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

// path is Path with the padding and Windows separators of typed data undone.
func (l Location) path() string {
	return strings.ReplaceAll(strings.TrimSpace(l.Path), `\`, "/")
}

// file is the name below the root. It keeps "..", for os.Root to judge.
func (l Location) file() string {
	separator := func(r rune) bool { return r == '/' || r == '\\' }
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(l.Directory)+"/"+l.path(), separator), "/")
}

func redact(s string) string {
	s = urlCutUser.ReplaceAllString(s, "://...")
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(s, "://...@"), "${1}...")
}
