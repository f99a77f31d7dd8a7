package extract

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// fileSource reads files below a root folder.
// It reopens the folder for each operation, in case a network share has been remounted or a symbolic link now points elsewhere.
type fileSource struct {
	root   string
	limits Limits
	calls  chan struct{} // a semaphore for the file operations under way
}

// maxFileCalls limits concurrent file operations, so that a hung network share cannot tie up more threads than this.
const maxFileCalls = 16

func (s fileSource) version(ctx context.Context, loc Location) (string, error) {
	return inTime(ctx, s, func() (string, error) {
		root, info, err := s.find(loc)
		if err != nil {
			return "", err
		}
		root.Close()
		return fileVersion(info), nil
	})
}

func (s fileSource) fetch(ctx context.Context, loc Location) (Content, error) {
	return inTime(ctx, s, func() (Content, error) { return s.read(loc) })
}

// inTime runs a file operation in a goroutine and abandons it at the timeout, since file reads cannot be interrupted.
func inTime[T any](ctx context.Context, s fileSource, call func() (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, s.limits.FetchTime)
	defer cancel()
	var value T
	done := make(chan error, 1)
	select {
	case s.calls <- struct{}{}:
		go func() {
			defer func() { <-s.calls }()
			var err error
			value, err = call()
			done <- err
		}()
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, fail(Unreachable, "the attachment folder does not answer within the limit of %s", s.limits.FetchTime)
	}
}

func (s fileSource) read(loc Location) (Content, error) {
	root, info, err := s.find(loc)
	if err != nil {
		return Content{}, err
	}
	defer root.Close()
	if info.Size() > s.limits.FileBytes {
		return Content{}, tooLarge(s.limits.FileBytes)
	}

	// Someone may have replaced the file with a FIFO since the check above. Without O_NONBLOCK, opening a FIFO would hang.
	f, err := root.OpenFile(loc.file(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Content{}, fileFailure(err)
	}
	defer f.Close()
	if err := unchanged(f, info); err != nil {
		return Content{}, err
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return Content{}, fail(Unreachable, "the file cannot be read to its end: %v", err)
	}
	if err := unchanged(f, info); err != nil {
		return Content{}, err
	}
	return Content{Data: data, Version: fileVersion(info), MIME: loc.MIME}, nil
}

// The find method opens the root folder, and checks that loc is a regular file.
// It does not open loc itself, because loc could be a device, and opening a device can have side effects.
func (s fileSource) find(loc Location) (*os.Root, fs.FileInfo, error) {
	switch {
	case loc.path() == "":
		return nil, nil, fail(Missing, "the asset has no path")
	case s.root == "":
		return nil, nil, fail(Refused, "no attachment folder is set; set TIDELTA_ATTACHMENT_ROOT")
	case !filepath.IsLocal(loc.file()):
		return nil, nil, fail(Refused, "the path leads out of the attachment folder")
	}
	root, err := os.OpenRoot(s.root)
	if err != nil {
		// The folder may be a network share that is not mounted, so report the file as unreachable rather than missing.
		return nil, nil, fail(Unreachable, "the attachment folder cannot be opened: %v", err)
	}
	info, err := root.Stat(loc.file())
	if err != nil {
		root.Close()
		return nil, nil, fileFailure(err)
	}
	if !info.Mode().IsRegular() {
		root.Close()
		return nil, nil, fail(Refused, "it is a folder, pipe or device, not a file")
	}
	return root, info, nil
}

// The unchanged function returns an error if the file was modified after `before` was read.
// Without this check, a file that is still being uploaded would be reported as corrupt.
func unchanged(f *os.File, before fs.FileInfo) error {
	now, err := f.Stat()
	if err != nil {
		return fileFailure(err)
	}
	if !os.SameFile(before, now) || fileVersion(before) != fileVersion(now) {
		return fail(Unreachable, "the file changed while it was being read")
	}
	return nil
}

func fileVersion(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}

func fileFailure(err error) error {
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	// os.Root does not export its error for a path outside the root. It is recognised here by having no errno.
	case !fromSystem:
		return fail(Refused, "a symbolic link is absolute or leads out of the attachment folder")
	case errors.Is(errno, fs.ErrNotExist), errno == syscall.ENOTDIR:
		return fail(Missing, "there is no such file in the attachment folder")
	case errno == syscall.ELOOP, errno == syscall.ENAMETOOLONG, errno == syscall.EINVAL:
		return fail(Refused, "the path is not usable: %v", errno)
	}
	return fail(Unreachable, "the file cannot be read: %v", errno)
}
