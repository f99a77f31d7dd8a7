-- The children and the parents of the entries $1, and the children of their components, which a
-- bundle's price can depend on. An item's siblings are not read.
WITH family AS (
    SELECT unnest($1::bigint[])
    UNION
    SELECT catentry_id_child FROM catentrel
    WHERE catentry_id_parent = ANY($1::bigint[]) AND btrim(catreltype_id) LIKE '%\_COMPONENT'
)
SELECT catentry_id_parent, catentry_id_child, btrim(catreltype_id), sequence, quantity
FROM catentrel WHERE catentry_id_parent = ANY(ARRAY(TABLE family))
UNION
SELECT catentry_id_parent, catentry_id_child, btrim(catreltype_id), sequence, quantity
FROM catentrel WHERE catentry_id_child = ANY($1::bigint[])
ORDER BY 4, 2, 1, 3
