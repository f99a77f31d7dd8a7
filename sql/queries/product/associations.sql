SELECT catentry_id_from, catentry_id_to, store_id, btrim(massoctype_id), coalesce(trim_scale(nullif(rank, 'NaN'))::text, '')
FROM massoccece WHERE catentry_id_from = ANY($1::bigint[])
ORDER BY rank, catentry_id_to, massoccece_id
