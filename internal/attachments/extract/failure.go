package extract

import (
	"context"
	"fmt"
	"strings"
)

// Kind classifies a failure by its remedy. The values are stored and shown to users.
type Kind string

const (
	Unreachable Kind = "unreachable" // the source or Tika is not answering now
	Missing     Kind = "missing"     // the file does not exist, but may appear later
	Encrypted   Kind = "encrypted"   // the file needs a password
	Corrupt     Kind = "corrupt"     // the file is not valid in its format
	Oversized   Kind = "oversized"   // the file is over a limit of size, memory or time
	Unsupported Kind = "unsupported" // no configured parser reads the format
	Refused     Kind = "refused"     // a guard forbids the path or host
)

// Failure says why an attachment has no text.
type Failure struct {
	Kind  Kind
	Cause string // one line for people, with no password and no path
	err   error
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Cause }

// Unwrap returns only a context's error. Other errors are not wrapped, since they can quote a password.
func (f *Failure) Unwrap() error { return f.err }

// Transient reports that the caller should keep the last text and retry.
func (f *Failure) Transient() bool { return f.Kind == Unreachable }

// Permanent reports that only other content or other settings can help.
func (f *Failure) Permanent() bool { return f.Kind != Unreachable && f.Kind != Missing }

// fail returns a Failure. The cause can quote a document or a server, so it is redacted, cleaned and cut short.
func fail(kind Kind, format string, args ...any) error {
	const maxCause = 500 // bytes; Tika's causes are whole stack traces
	cause := textBuffer{limit: maxCause}
	cause.write(redact(fmt.Sprintf(format, args...)))
	line, _, _ := strings.Cut(cause.text().Body, "\n")
	return &Failure{Kind: kind, Cause: line}
}

// orInterrupted reports an error as transient if the context has ended, so that a shutdown is not blamed on the document.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return &Failure{Kind: Unreachable, Cause: "interrupted: " + ctx.Err().Error(), err: ctx.Err()}
	}
	return err
}
