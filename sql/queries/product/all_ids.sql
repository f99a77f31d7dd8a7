(SELECT catentry_id AS id FROM catentry)
