package extract

import (
	"errors"
	"regexp"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
)

// PDFium replaces a hyphen at the end of a line with U+0002 or U+FFFE. Before a digit, the hyphen is probably part of a model
// number, and is restored. Anywhere else it only split a word, and is removed.
var (
	hyphenInNumber = regexp.MustCompile(`[\x02\x{FFFE}](\d)`)
	hyphenInWord   = regexp.MustCompile(`[\x02\x{FFFE}]`)
)

func joinHyphenated(s string) string {
	return hyphenInWord.ReplaceAllString(hyphenInNumber.ReplaceAllString(s, "-$1"), "")
}

// readPDF does not close the document, since the caller discards the whole PDFium instance.
func readPDF(engine pdfium.Pdfium, data []byte, out *textBuffer) error {
	doc, err := engine.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return err
	}
	pages, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.Document})
	if err != nil {
		return err
	}
	form, err := openForm(engine, doc.Document)
	if err != nil {
		return err
	}
	readable := false
	for i := 0; i < pages.PageCount && !out.full; i++ {
		page := requests.Page{ByIndex: &requests.PageByIndex{Document: doc.Document, Index: i}}
		text, err := pageText(engine, page)
		if errors.Is(err, pdferrors.ErrPage) {
			continue // one broken page should not hide the rest of a manual
		} else if err != nil {
			return err
		}
		readable = true
		out.write(joinHyphenated(text) + "\n")
		if form != nil {
			if err := form.writeFields(page, out); err != nil {
				return err
			}
		}
	}
	if !readable {
		return pdferrors.ErrPage
	}
	return nil
}

// pageText reads a page's text in one call to PDFium. The library's GetPageText makes a call for each character.
func pageText(engine pdfium.Pdfium, of requests.Page) (string, error) {
	page, err := engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: of})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: page.TextPage}) }()

	chars, err := engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: page.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	text, err := engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: page.TextPage, Count: chars.Count})
	if err != nil {
		return "", err
	}
	if strings.ContainsFunc(text.Text, isRightToLeft) {
		return textInReadingOrder(engine, page.TextPage, chars.Count)
	}
	return text.Text, nil
}

func pdfFailure(err error, limits Limits) error {
	is := func(target error) bool { return errors.Is(err, target) }
	switch {
	case err == nil:
		return nil
	case is(pdferrors.ErrPassword), is(pdferrors.ErrSecurity):
		return errNeedsPassword
	case is(pdferrors.ErrFormat), is(pdferrors.ErrFile), is(pdferrors.ErrPage), is(pdferrors.ErrUnknown), is(pdferrors.ErrSuccess), is(pdferrors.ErrUnexpected):
		return fail(Corrupt, "the PDF is damaged or incomplete")
	}
	// Any other error means that PDFium aborted. It gives no reason, but most likely it ran out of memory.
	return fail(Oversized, "the PDF needs more than the limit of %s of memory, or is badly damaged", byteSize(limits.PDFMemoryBytes))
}
