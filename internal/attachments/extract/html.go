package extract

import (
	"errors"
	"io"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readHTML writes the title and what a reader sees. It streams tokens, because
// a tree takes many times the memory of its page.
func readHTML(r io.Reader, out *textBuffer) error {
	tokens := html.NewTokenizer(r)
	var hidden atom.Atom // the element being skipped
	for !out.full {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			if err := tokens.Err(); !errors.Is(err, io.EOF) {
				return fail(Corrupt, "the page cannot be read: %v", err)
			}
			return nil
		case html.TextToken:
			if hidden == 0 {
				out.write(string(tokens.Text()))
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, _ := tokens.TagName()
			tag := atom.Lookup(name)
			if kind == html.SelfClosingTagToken || tag == atom.Noscript {
				// Otherwise the tags after XHTML's <script/> would count as text.
				tokens.NextIsNotRawText()
			}
			switch {
			case hidden != 0:
				if kind == html.EndTagToken && tag == hidden {
					hidden = 0
				}
			case kind == html.StartTagToken && isUnseen(tag):
				hidden = tag
			case !isInline(tag):
				out.write("\n")
			}
		}
	}
	return nil
}

func isUnseen(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

// isInline is true of tags that can fall inside a word. Sup is not one: it
// would glue a footnote's number to the word before it.
func isInline(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Cite, atom.Code, atom.Em,
		atom.Font, atom.I, atom.Ins, atom.Kbd, atom.Mark, atom.Nobr, atom.S, atom.Small, atom.Span,
		atom.Strike, atom.Strong, atom.Sub, atom.Tt, atom.U, atom.Var, atom.Wbr:
		return true
	}
	return false
}
