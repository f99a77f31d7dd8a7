package extensions

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tidelta/sql/shop"
)

// maxFileSize allows a long list of synonyms.
const maxFileSize = 8 << 20

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText returns a file's text as UTF-8, with LF line endings and no byte order mark.
func readText(folder, name string) (string, error) {
	file, err := os.Open(filepath.Join(folder, name))
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(content) > maxFileSize {
		return "", fmt.Errorf("the file is larger than %d MB", maxFileSize>>20)
	}
	text := lineEnds.Replace(string(content))
	if at := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }); at >= 0 {
		return "", &shop.FileError{File: name, Line: lineAt(text, at), Err: errors.New("this is not UTF-8 text: save the file as UTF-8")}
	}
	return text, nil
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }
