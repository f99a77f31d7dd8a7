package transforms

import "slices"

// AttachmentRow is an asset of an undeleted target that is attached to an entry.
type AttachmentRow struct {
	Entry, Target, Asset, Store int64
	Sequence                    *float64
	Identifier, Usage, Image    string
	MIME, Directory, Path       string
	Languages                   []int64 // none: it serves all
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
		description := p.attachmentDescriptions.in(v, row.Target)
		list = append(list, Attachment{
			ID: formatID(row.Asset), Identifier: row.Identifier, Sequence: finite(row.Sequence),
			Name: exact(description.Name), Description: Text{Raw: description.Short, Long: description.Long},
			MIME: row.MIME, Rule: row.Usage, Image: row.Image,
			Store: formatID(row.Store), Directory: row.Directory, URL: row.Path,
		})
	}
	return list
}
