package model

import (
	"maps"
	"slices"
)

func (v *view) attachments(entry string) []any {
	var attached rows // each row has the columns of an ATCHAST row and of its ATCHREL row
	for _, link := range v.where("atchrel", "bigintobject_id", entry) {
		if v.get("atchobjtyp", link["atchobjtyp_id"])["identifier"] != "CATENTRY" || v.get("atchtgt", link["atchtgt_id"]).isSet("markfordelete") {
			continue
		}
		for _, asset := range v.where("atchast", "atchtgt_id", link["atchtgt_id"]).filter(v.onPath).filter(v.servesLanguage) {
			joined := maps.Clone(asset)
			maps.Copy(joined, link)
			attached = append(attached, joined)
		}
	}

	return attached.by("sequence", "atchast_id", "atchrel_id").each(func(r row) object {
		text, usage := v.described("atchtgtdsc", "atchtgt_id", r["atchtgt_id"]), v.get("atchrlus", r["atchrlus_id"])
		if own := v.described("atchreldsc", "atchrel_id", r["atchrel_id"]); own != nil {
			text = own
		}
		return object{
			"id":          r["atchast_id"],
			"identifier":  v.get("atchtgt", r["atchtgt_id"])["identifier"],
			"sequence":    r.number("sequence"),
			"name":        object{"raw": text["name"]},
			"description": object{"raw": text["shortdescription"], "long": text["longdescription"]},
			"mime":        r["mimetype"],
			"rule":        usage["identifier"],
			"image":       usage["image"],
			"store":       r["storeent_id"],
			"directory":   v.get("store", r["storeent_id"])["directory"],
			"url":         r["atchastpath"],
		}
	})
}

func (v *view) servesLanguage(asset row) bool {
	languages := v.where("atchastlg", "atchast_id", asset["atchast_id"]).column("language_id")
	return len(languages) == 0 || slices.Contains(languages, "") || slices.Contains(languages, v.language)
}
