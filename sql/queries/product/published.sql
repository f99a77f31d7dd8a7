-- The descriptions of items outside the batch, of which only the flag matters.
SELECT catentry_id, language_id, '', '', '', '', '', '', published <> 0
FROM catentdesc WHERE catentry_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
