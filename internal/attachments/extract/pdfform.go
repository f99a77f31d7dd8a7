package extract

import (
	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// passwordField is the flag of a text field whose value a viewer shows as dots.
const passwordField enums.FPDF_FORMFLAG = 1 << 13

// pdfForm reads the values filled into a PDF form. PDFium does not include them in a page's text.
type pdfForm struct {
	engine pdfium.Pdfium
	handle references.FPDF_FORMHANDLE
}

// openForm returns nil if the PDF has no form.
func openForm(engine pdfium.Pdfium, doc references.FPDF_DOCUMENT) (*pdfForm, error) {
	kind, err := engine.FPDF_GetFormType(&requests.FPDF_GetFormType{Document: doc})
	if err != nil || kind.FormType == enums.FPDF_FORMTYPE_NONE {
		return nil, err
	}
	// PDFium requires these callbacks, which are meant for a viewer.
	form, err := engine.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{
		Document: doc,
		FormFillInfo: structs.FPDF_FORMFILLINFO{
			FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
			FFI_SetCursor:          func(enums.FXCT) {},
			FFI_SetTimer:           func(int, func(int)) int { return 0 },
			FFI_KillTimer:          func(int) {},
			FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
			FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
			FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return enums.FPDF_PAGE_ROTATION_NONE },
			FFI_ExecuteNamedAction: func(string) {},
		},
	})
	if err != nil {
		return nil, err
	}
	return &pdfForm{engine, form.FormHandle}, nil
}

func (f *pdfForm) writeFields(page requests.Page, out *textBuffer) error {
	annotations, err := f.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	for i := 0; i < annotations.Count && !out.full; i++ {
		found, err := f.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // one broken field should not hide the other fields
		}
		out.write(f.shownValue(found.Annotation) + "\n")
		if _, err := f.engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return err
		}
	}
	return nil
}

// shownValue is empty for buttons, hidden fields, passwords and annotations that are not fields.
func (f *pdfForm) shownValue(field references.FPDF_ANNOTATION) string {
	kind, err := f.engine.FPDFAnnot_GetFormFieldType(&requests.FPDFAnnot_GetFormFieldType{FormHandle: f.handle, Annotation: field})
	if err != nil || kind.FormFieldType < enums.FPDF_FORMFIELD_TYPE_COMBOBOX || kind.FormFieldType > enums.FPDF_FORMFIELD_TYPE_TEXTFIELD {
		return ""
	}
	display, err := f.engine.FPDFAnnot_GetFlags(&requests.FPDFAnnot_GetFlags{Annotation: field})
	if err != nil || display.Flags&(enums.FPDF_ANNOT_FLAG_HIDDEN|enums.FPDF_ANNOT_FLAG_NOVIEW) != 0 {
		return ""
	}
	input, err := f.engine.FPDFAnnot_GetFormFieldFlags(&requests.FPDFAnnot_GetFormFieldFlags{FormHandle: f.handle, Annotation: field})
	if err != nil || input.Flags&passwordField != 0 {
		return ""
	}
	value, err := f.engine.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: f.handle, Annotation: field})
	if err != nil {
		return ""
	}
	return value.FormFieldValue
}
