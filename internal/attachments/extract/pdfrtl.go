package extract

import (
	"errors"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

func isRightToLeft(r rune) bool {
	return r >= 0x0590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
}

// textInReadingOrder reads a page that has Arabic or Hebrew text. PDFium returns some of those words backwards, as in a PDF that
// a browser printed. The letters' positions on the page show which words to reverse.
func textInReadingOrder(engine pdfium.Pdfium, page references.FPDF_TEXTPAGE, count int) (string, error) {
	chars := make([]rune, count)
	for i := range chars {
		char, err := engine.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: page, Index: i})
		if err != nil {
			return "", err
		}
		chars[i] = rune(char.Unicode)
	}

	for first := 0; first < count; first++ {
		if !isRightToLeft(chars[first]) {
			continue
		}
		// A word includes its vowel marks and the Arabic stretching stroke (tatweel).
		last := first
		for i := first + 1; i < count && (isRightToLeft(chars[i]) || unicode.In(chars[i], unicode.Mn, unicode.Lm)); i++ {
			if isRightToLeft(chars[i]) {
				last = i
			}
		}
		backwards, err := advancesToTheRight(engine, page, first, last)
		if err != nil {
			return "", err
		}
		if backwards {
			slices.Reverse(chars[first : last+1])
		}
		first = last
	}

	// PDFium returns a character above U+FFFF either whole or as two UTF-16 surrogates.
	var units []uint16
	for _, char := range chars {
		if utf16.IsSurrogate(char) {
			units = append(units, uint16(char))
		} else {
			units = utf16.AppendRune(units, char)
		}
	}
	return string(utf16.Decode(units)), nil
}

// advancesToTheRight reports whether the last character is to the right of the first, along a line that may be rotated.
func advancesToTheRight(engine pdfium.Pdfium, page references.FPDF_TEXTPAGE, first, last int) (bool, error) {
	from, fromErr := engine.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: page, Index: first})
	to, toErr := engine.FPDFText_GetCharBox(&requests.FPDFText_GetCharBox{TextPage: page, Index: last})
	line, lineErr := engine.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: page, Index: first})
	if err := errors.Join(fromErr, toErr, lineErr); err != nil {
		return false, err
	}
	across, up := to.Left+to.Right-from.Left-from.Right, to.Bottom+to.Top-from.Bottom-from.Top
	return across*float64(line.Matrix.A)+up*float64(line.Matrix.B) > 0, nil
}
