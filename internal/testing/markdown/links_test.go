package markdown

import (
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"tidelta/internal/testing/testbed"
)

func TestLinksToMissingFilesAndHeadingsAreDead(t *testing.T) {
	files := fstest.MapFS{
		"README.md":    {Data: []byte("# The `run` command's flags\n## Twice\n## Twice\n```sh\n# Comment\n```\n")},
		"deploy/a.yml": {},
		"docs/page.md": {Data: []byte(`# Here
[a](#here) [b](../README.md#the-run-commands-flags) [c](../README.md#twice-1) [d](../deploy/) [e](https://example.com/x)
[f](#there) ![g](picture.png) [h](../README.md#comment) [i](../../outside.md) ` + "`[j](code)`" + `
[k]: gone.md
`)},
	}
	dead, err := DeadLinks(files, "docs/page.md")
	testbed.Must(t, err)
	var want []string
	for _, target := range []string{"#there", "picture.png", "../README.md#comment", "../../outside.md", "gone.md"} {
		want = append(want, "docs/page.md links to "+target)
	}
	if diff := cmp.Diff(want, dead); diff != "" {
		t.Error(diff)
	}
}
