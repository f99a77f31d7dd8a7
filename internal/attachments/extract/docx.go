package extract

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
)

// The XML decoder holds a whole token and every open element in memory, so
// the unpacked size alone would not bound it.
const (
	maxXMLToken = 16 << 20
	maxXMLDepth = 1000
)

var (
	docxBody  = regexp.MustCompile(`^word/document\d*\.xml$`)
	docxAside = regexp.MustCompile(`^word/(header|footer|footnotes|endnotes)\d*\.xml$`)
)

// docxParts returns the parts that hold text, or nil if this is not a DOCX.
// The body comes first, so it is the last to be cut off.
func docxParts(archive *zip.Reader) []*zip.File {
	var body, asides []*zip.File
	for _, part := range archive.File {
		switch {
		case docxBody.MatchString(part.Name):
			body = append(body, part)
		case docxAside.MatchString(part.Name):
			asides = append(asides, part)
		}
	}
	if body == nil {
		return nil
	}
	return append(body, asides...)
}

func readDOCX(ctx context.Context, parts []*zip.File, out *textBuffer) error {
	for _, part := range parts {
		r, err := part.Open()
		if err == nil {
			err = readWordXML(contextReader{ctx, r}, out)
			r.Close()
		}
		if failure, sorted := errors.AsType[*Failure](err); sorted {
			return failure
		}
		if err != nil {
			return fail(Corrupt, "the document is damaged in %s: %v", part.Name, err)
		}
	}
	return nil
}

// readWordXML writes the text of one part. Runs are joined with nothing
// between them, because Word starts a new one at any edit, even within a word.
func readWordXML(r io.Reader, out *textBuffer) error {
	window := &io.LimitedReader{R: r}
	decoder := xml.NewDecoder(window)
	var (
		depth     int
		skipDepth int // the depth of the element being skipped, if any
		inText    bool
	)
	for !out.full {
		window.N = maxXMLToken
		token, err := decoder.Token()
		switch {
		case window.N == 0:
			return fail(Oversized, "one piece of its XML is larger than %s", byteSize(maxXMLToken))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}

		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxXMLDepth {
				return fail(Oversized, "its XML is nested more than %d deep", maxXMLDepth)
			}
			if skipDepth != 0 {
				continue
			}
			switch token.Name.Local {
			case "del", "moveFrom", // tracked as removed
				"Fallback", // a second copy of a text box, for older readers
				"rt":       // a phonetic guide, which would split its word
				skipDepth = depth
			case "t":
				inText = true
			case "p", "br", "cr":
				out.write("\n")
			case "tab", "ptab", "sym":
				out.write(" ")
			case "noBreakHyphen":
				out.write("-")
			}
		case xml.EndElement:
			inText = false
			if skipDepth == 0 && token.Name.Local == "p" {
				out.write("\n")
			}
			if skipDepth == depth {
				skipDepth = 0
			}
			depth--
		case xml.CharData:
			if inText {
				out.write(string(token))
			}
		}
	}
	return nil
}
