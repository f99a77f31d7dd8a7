package transforms

import (
	"slices"
	"strings"
)

// MaxAttachmentText is the most bytes of attachment text in one document.
const MaxAttachmentText = 8 << 20

// AttachmentRow is an asset of an undeleted target that is attached to an entry.
type AttachmentRow struct {
	Entry, Relation, Target, Asset, Store int64
	Sequence                              *float64
	Identifier, Usage, Image              string
	MIME, Directory, Path                 string
	Languages                             []int64 // none: it serves all
	TextKey                               string  // of its extracted text; empty if there is none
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

// Serves reports whether the asset belongs in the view's documents.
func (r *AttachmentRow) Serves(v View) bool {
	return v.Store.uses(r.Store) && (len(r.Languages) == 0 || slices.Contains(r.Languages, v.Language.ID))
}

func (p *Products) attachments(v View, e *Entry) (list []Attachment) {
	for _, row := range e.attachments {
		if !row.Serves(v) {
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

// ProductText is the part of a product document that holds the text of its attachments.
type ProductText struct {
	Unstructure string `json:"unstructure"`
}

// HasSearchableText reports whether the asset has text, and is attached in one of the usages.
func (r *AttachmentRow) HasSearchableText(usages []string) bool {
	return r.TextBytes > 0 && slices.Contains(usages, r.Usage)
}

// TextKeys names the texts of a view's documents, each once, in the order of the attachments and
// only as many as the limit has room for.
func (e *Entry) TextKeys(v View, usages []string) (keys []string) {
	room := MaxAttachmentText
	for _, row := range e.attachments {
		if room > 0 && row.HasSearchableText(usages) && row.Serves(v) && !slices.Contains(keys, row.TextKey) {
			keys, room = append(keys, row.TextKey), room-row.TextBytes
		}
	}
	return keys
}

// JoinTexts builds the part from the texts that TextKeys names.
func JoinTexts(texts []string) *ProductText {
	text := strings.Join(texts, "\n")
	if len(text) > MaxAttachmentText {
		text = strings.ToValidUTF8(text[:MaxAttachmentText], "")
	}
	return &ProductText{text}
}
