SELECT partnumber, catentry_id FROM catentry WHERE partnumber = ANY ($1::text[])
