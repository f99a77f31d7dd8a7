// Package markdown checks the links of the manual, both in the repository and in the release archive.
package markdown

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	// The link pattern matches the URL in an inline Markdown link, an image, or a link reference definition.
	link    = regexp.MustCompile(`(?m)\]\(([^)\s]+)|^\[[^\]^]+\]: +(\S+)`)
	heading = regexp.MustCompile(`(?m)^#+ +(.*)`)
	// notInAnchor matches what GitHub removes from a heading to make its anchor: punctuation, and the URLs of links.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

// DeadLinks returns a message for each relative link on a page that points to a missing file or heading.
func DeadLinks(files fs.FS, page string) ([]string, error) {
	text, err := fs.ReadFile(files, page)
	if err != nil {
		return nil, err
	}
	prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(string(text), ""), "")
	var dead []string
	for _, groups := range link.FindAllStringSubmatch(prose, -1) {
		target := groups[1] + groups[2]
		if isURL := strings.Contains(target, ":"); !isURL && !exists(files, page, target) {
			dead = append(dead, page+" links to "+target)
		}
	}
	return dead, nil
}

// The exists function reports whether a link on a page points to an existing file. If the link has an anchor, the heading
// must exist too.
func exists(files fs.FS, page, target string) bool {
	relative, anchor, _ := strings.Cut(target, "#")
	file := page
	if relative != "" {
		file = path.Join(path.Dir(page), relative)
	}
	if anchor == "" || path.Ext(file) != ".md" {
		_, err := fs.Stat(files, file)
		return err == nil
	}
	text, err := fs.ReadFile(files, file)
	return err == nil && anchors(string(text))[anchor]
}

// anchors returns the anchors that GitHub gives to a page's headings. A repeated heading gets a number.
func anchors(text string) map[string]bool {
	found := map[string]bool{}
	for _, groups := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		plain := strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(groups[1], "")), " ", "-")
		anchor := plain
		for repeat := 1; found[anchor]; repeat++ {
			anchor = fmt.Sprintf("%s-%d", plain, repeat)
		}
		found[anchor] = true
	}
	return found
}
