package extract

import (
	"errors"
	"io"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readHTML writes a page's title and visible text to out. It uses a tokenizer, because a parsed tree takes far more memory.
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
				// The tokenizer would otherwise read the tags after <noscript> or XHTML's <script/> as text.
				tokens.NextIsNotRawText()
			}
			switch {
			case hidden != 0:
				if kind == html.EndTagToken && tag == hidden {
					hidden = 0
				}
			case kind == html.StartTagToken && slices.Contains(unseenTags, tag):
				hidden = tag
			case !slices.Contains(inlineTags, tag):
				out.write("\n")
			}
		}
	}
	return nil
}

var unseenTags = []atom.Atom{atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes}

// inlineTags are the tags that do not split a word. <sup> is left out, so that a footnote's number is a separate word.
var inlineTags = []atom.Atom{
	atom.A, atom.Abbr, atom.B, atom.Bdi, atom.Bdo, atom.Big, atom.Cite, atom.Code, atom.Em,
	atom.Font, atom.I, atom.Ins, atom.Kbd, atom.Mark, atom.Nobr, atom.S, atom.Small, atom.Span,
	atom.Strike, atom.Strong, atom.Sub, atom.Tt, atom.U, atom.Var, atom.Wbr,
}
