package extract

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
)

const (
	maxXMLToken = 16 << 20 // the XML decoder keeps a whole token in memory
	maxXMLDepth = 1000     // the XML decoder keeps every open element in memory
)

var (
	docxBody  = regexp.MustCompile(`^word/document\d*\.xml$`)
	docxAside = regexp.MustCompile(`^word/(header|footer|footnotes|endnotes|diagrams/data|charts/chart)\d*\.xml$`) // "diagrams" is SmartArt
)

// docxParts returns the archive's XML files that have text, or nil if the archive is not a DOCX.
// The document's body comes first, so that if the text is cut short, headers and footnotes are lost before the body is.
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

func (r *reading) docx(ctx context.Context, archive *zip.Reader, parts []*zip.File) error {
	byName := map[string]*zip.File{}
	for _, part := range archive.File {
		byName[part.Name] = part
	}
	for _, part := range parts {
		if err := readPart(ctx, part, func(from io.Reader) error { return readWordXML(from, r.out) }); err != nil {
			return err
		}
		names, err := chunkNames(ctx, byName["word/_rels/"+path.Base(part.Name)+".rels"])
		if err != nil {
			return err
		}
		for _, name := range names {
			chunk := byName[name]
			if chunk == nil || r.out.full {
				continue
			}
			delete(byName, name) // read each embedded file only once, even if the document refers to it again
			declared := ""
			if strings.Contains(strings.ToLower(path.Ext(name)), "htm") {
				declared = "text/html"
			}
			if err := readPart(ctx, chunk, func(from io.Reader) error { return r.embedded(ctx, from, declared) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// chunkNames lists the "alternative chunks" of one XML file in a DOCX.
// These are embedded files, often HTML, that Word converts when it opens the document.
func chunkNames(ctx context.Context, relationships *zip.File) (names []string, err error) {
	if relationships == nil {
		return nil, nil
	}
	var list struct {
		Relationship []struct {
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	err = readPart(ctx, relationships, func(from io.Reader) error {
		return xml.NewDecoder(io.LimitReader(from, maxXMLToken)).Decode(&list)
	})
	for _, related := range list.Relationship {
		if !strings.HasSuffix(strings.ToLower(related.Type), "/afchunk") {
			continue
		}
		name, fromRoot := strings.CutPrefix(related.Target, "/")
		if !fromRoot {
			name = path.Join("word", name)
		}
		names = append(names, name)
	}
	return names, err
}

func readPart(ctx context.Context, part *zip.File, read func(io.Reader) error) error {
	from, err := part.Open()
	if err == nil {
		err = read(contextReader{ctx, from})
		from.Close()
	}
	if err != nil && !errors.As(err, new(*Failure)) {
		return fail(Corrupt, "the document is damaged in %s: %v", part.Name, err)
	}
	return err
}

// readWordXML extracts the text of one XML file in a DOCX.
// It puts no space between text runs (<w:r>), because Word may start a new run in the middle of a word.
func readWordXML(r io.Reader, out *textBuffer) error {
	window := &io.LimitedReader{R: r}
	decoder := xml.NewDecoder(window)
	var depth, skipDepth int // skipDepth is the depth of the element being skipped, or 0
	inText := false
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
			depth++
			if depth > maxXMLDepth {
				return fail(Oversized, "its XML is nested more than %d deep", maxXMLDepth)
			}
			if skipDepth != 0 {
				continue
			}
			switch token.Name.Local {
			case "del", "moveFrom", // text that a tracked change removed
				"Fallback", // a second copy of a text box, for older readers
				"rt":       // a pronunciation guide (ruby text), which would land in the middle of a word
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
