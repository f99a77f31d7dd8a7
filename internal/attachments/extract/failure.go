package extract

import (
	"context"
	"fmt"
	"strings"
)

// Kind sorts failures by what can help. The values are fit to store and show.
type Kind string

const (
	Unreachable Kind = "unreachable" // the source or Tika is not answering now
	Missing     Kind = "missing"     // nothing is there, but it may appear
	Encrypted   Kind = "encrypted"   // it needs a password
	Corrupt     Kind = "corrupt"     // it is not a valid file of its format
	Oversized   Kind = "oversized"   // it is over a limit of size, memory or time
	Unsupported Kind = "unsupported" // nothing configured reads its format
	Refused     Kind = "refused"     // a guard forbids the path or host
)

// Failure says why an attachment has no text.
type Failure struct {
	Kind Kind
	// Cause is one line for people, safe to show and to store. It leaves out
	// the path, which Location.String gives.
	Cause string

	err error
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Cause }

// Unwrap returns the context's error if the caller gave up, and otherwise nil:
// the errors of other packages can quote a password.
func (f *Failure) Unwrap() error { return f.err }

// Transient reports that the caller should keep the last text and retry.
func (f *Failure) Transient() bool { return f.Kind == Unreachable }

// Permanent reports that only other content or other settings can help.
func (f *Failure) Permanent() bool { return f.Kind != Unreachable && f.Kind != Missing }

// fail cleans the cause like any text, as it can quote a document or a server.
func fail(kind Kind, format string, args ...any) error {
	cause := textBuffer{limit: 500}
	cause.write(redact(fmt.Sprintf(format, args...)))
	line, _, _ := strings.Cut(cause.text().Body, "\n")
	return &Failure{Kind: kind, Cause: line}
}

// blame keeps a shutdown from being recorded as a fault of the document.
func blame(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return &Failure{Kind: Unreachable, Cause: "interrupted: " + ctx.Err().Error(), err: ctx.Err()}
	}
	return err
}
