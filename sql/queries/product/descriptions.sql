SELECT catentry_id, {{template "shared/description_columns"}}
FROM catentdesc
-- "+ 0" keeps the languages out of the index search, which would descend once for each.
WHERE catentry_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
