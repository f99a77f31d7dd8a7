package main

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func variable(flag string) string {
	return "TIDELTA_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// fromEnvironment reads a variable, or the file that <name>_FILE names. It trims white space, such as Windows's carriage returns.
func fromEnvironment(name string) (string, error) {
	value, path := strings.TrimSpace(os.Getenv(name)), strings.TrimSpace(os.Getenv(name+"_FILE"))
	switch {
	case path == "":
		return value, nil
	case value != "":
		return "", usagef("set %s or %s_FILE, not both", name, name)
	}
	return readSettingFile(name+"_FILE", path)
}

var listSeparator = regexp.MustCompile(`\s*[,\r\n][\s,]*`)

func commaList(value string) string {
	return strings.Trim(listSeparator.ReplaceAllString(value, ","), ",")
}

// readSettingFile leaves the path out of its errors, in case a user gave the secret itself as the path.
func readSettingFile(name, path string) (string, error) {
	const limit = 1 << 20 // 1 MiB is enough for a bundle of certificates
	var content []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit+1))
	}
	text := strings.TrimSpace(string(content))
	switch {
	case err != nil:
		return "", usagef("%s must be the path of a file that can be read: %w", name, errors.Unwrap(err))
	case len(content) > limit:
		return "", usagef("%s: the file is larger than 1 MiB", name)
	case text == "":
		return "", usagef("%s: the file is empty", name)
	}
	return text, nil
}
