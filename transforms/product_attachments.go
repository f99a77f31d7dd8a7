package transforms

import (
	"slices"
	"strings"
)

// MaxAttachmentText is the most bytes of attachment text in a document, so that the document fits in a bulk request.
const MaxAttachmentText = 8 << 20

// AttachmentRow is a file or link (ATCHAST) that is attached to an entry.
type AttachmentRow struct {
	Entry, Relation, Target, Asset, Store int64
	Sequence                              *float64
	Identifier, Usage, Image              string
	MIME, Directory, Path                 string
	Languages                             []int64 // empty means every language
	TextKey                               string  // the key under which the extracted text is stored; empty if there is no text
	TextBytes                             int
}

// Attachment is a file or a link that belongs to an entry.
type Attachment struct {
	ID          string   `json:"id"`
	Identifier  string   `json:"identifier,omitempty"`
	Sequence    *float64 `json:"sequence,omitempty"`
	Name        Text     `json:"name,omitzero"`
	Description Text     `json:"description,omitzero"`
	MIME        string   `json:"mime,omitempty"`
	Rule        string   `json:"rule,omitempty"`
	Image       string   `json:"image,omitempty"`
	Store       string   `json:"store"`
	Directory   string   `json:"directory,omitempty"`
	URL         string   `json:"url,omitempty"`
}

func (r *AttachmentRow) serves(v View) bool {
	return v.Store.uses(r.Store) && (len(r.Languages) == 0 || slices.Contains(r.Languages, v.Language.ID))
}

func (p *Products) attachments(v View, e *Entry) (list []Attachment) {
	for _, row := range e.attachments {
		if !row.serves(v) {
			continue
		}
		description, found := p.relationDescriptions.find(v, row.Relation)
		if !found {
			description = p.attachmentDescriptions.in(v, row.Target)
		}
		list = append(list, Attachment{
			ID: formatID(row.Asset), Identifier: row.Identifier, Sequence: finite(row.Sequence),
			Name: exact(description.Name), Description: Text{Raw: description.Short, Long: description.Long},
			MIME: row.MIME, Rule: row.Usage, Image: row.Image,
			Store: formatID(row.Store), Directory: row.Directory, URL: row.Path,
		})
	}
	return list
}

// ProductText is the part of a product document that has the text of its attachments.
type ProductText struct {
	Unstructure string `json:"unstructure"`
}

// HasSearchableText reports whether the attachment has extracted text and one of the given usages.
func (r *AttachmentRow) HasSearchableText(usages []string) bool {
	return r.TextBytes > 0 && slices.Contains(usages, r.Usage)
}

// TextKeys lists, in order, the keys of the attachment texts to index. It stops once the texts reach MaxAttachmentText bytes.
func (e *Entry) TextKeys(v View, usages []string) (keys []string) {
	room := MaxAttachmentText
	for _, row := range e.attachments {
		if room > 0 && row.HasSearchableText(usages) && row.serves(v) && !slices.Contains(keys, row.TextKey) {
			keys = append(keys, row.TextKey)
			room -= row.TextBytes
		}
	}
	return keys
}

// JoinTexts joins the texts that TextKeys selected, up to MaxAttachmentText bytes.
func JoinTexts(texts []string) *ProductText {
	text := strings.Join(texts, "\n")
	if len(text) > MaxAttachmentText {
		text = strings.ToValidUTF8(text[:MaxAttachmentText], "")
	}
	return &ProductText{text}
}
