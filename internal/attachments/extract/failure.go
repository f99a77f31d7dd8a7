package extract

import (
	"context"
	"fmt"
	"strings"
)

// Kind classifies a failure by what would fix it. The values are stored in the database and shown to users.
type Kind string

const (
	Unreachable Kind = "unreachable" // the file's server or Tika is not answering at the moment
	Missing     Kind = "missing"     // the file does not exist, but may appear later
	Encrypted   Kind = "encrypted"   // the file needs a password
	Corrupt     Kind = "corrupt"     // the file is not valid in its format
	Oversized   Kind = "oversized"   // the file is over a limit of size, memory or time
	Unsupported Kind = "unsupported" // no configured parser reads the format
	Refused     Kind = "refused"     // tidelta is not allowed to read this path or host
)

// Failure says why an attachment has no text.
type Failure struct {
	Kind  Kind
	Cause string // one line to show to users; it contains no password or file path
	err   error
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Cause }

// Unwrap returns the context's error if the extraction was interrupted. Otherwise it returns nil, because
// the underlying error may quote a password.
func (f *Failure) Unwrap() error { return f.err }

// Transient reports whether the failure is temporary, so that the caller should keep the previous text and retry.
func (f *Failure) Transient() bool { return f.Kind == Unreachable }

// Permanent reports whether a retry is pointless until the file or tidelta's settings change.
func (f *Failure) Permanent() bool { return f.Kind != Unreachable && f.Kind != Missing }

// fail makes a Failure. The cause may quote a file or a reply, so it is cut to one line, without passwords or control characters.
func fail(kind Kind, format string, args ...any) error {
	const maxCause = 500 // in bytes; Tika's error messages can be whole stack traces
	cause := textBuffer{limit: maxCause}
	cause.write(redact(fmt.Sprintf(format, args...)))
	line, _, _ := strings.Cut(cause.text().Body, "\n")
	return &Failure{Kind: kind, Cause: line}
}

// orInterrupted turns err into a transient Failure if the context has ended, so that the file is not blamed for a shutdown.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return &Failure{Kind: Unreachable, Cause: "interrupted: " + ctx.Err().Error(), err: ctx.Err()}
	}
	return err
}
