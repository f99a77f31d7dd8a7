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
	// These patterns find a URL's secrets. url.Parse would not do, because an invalid URL can contain secrets too.
	urlUser  = regexp.MustCompile(`://[^?]*@`)
	urlQuery = regexp.MustCompile(`(?s)(://[^?]*\?).+`)
	// urlCutUser matches a URL whose password contains "?". urlQuery would mistake that "?" for the start of the query string.
	urlCutUser = regexp.MustCompile(`(?s)://[^/]*\?.*@.*`)
)

// IsURL reports whether Path is a URL rather than a file.
func (l Location) IsURL() bool { return urlScheme.MatchString(l.path()) }

// String formats the location for messages. It omits a URL's password and query string, which may be secret.
func (l Location) String() string {
	if l.IsURL() {
		return redact(l.path())
	}
	return l.file()
}

func (l Location) path() string {
	return strings.ReplaceAll(strings.TrimSpace(l.Path), `\`, "/")
}

// The file method returns the path below the attachments' root folder. A ".." is safe, since os.Root refuses paths that lead out.
func (l Location) file() string {
	separator := func(r rune) bool { return r == '/' || r == '\\' }
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(l.Directory)+"/"+l.path(), separator), "/")
}

func redact(s string) string {
	s = urlCutUser.ReplaceAllString(s, "://...")
	return urlQuery.ReplaceAllString(urlUser.ReplaceAllString(s, "://...@"), "${1}...")
}
