-- For WITH RECURSIVE: the entries placed in each catalog, for the store with path $1 and catalogs $2.
{{template "shared/reachable_categories"}}, live AS MATERIALIZED (
    SELECT catentry_id FROM catentry LEFT JOIN storecent USING (catentry_id)
    WHERE catentry.markfordelete = 0 AND (storecent.storeent_id IS NULL OR storecent.storeent_id = ANY($1::bigint[]))
    GROUP BY catentry_id
), own AS MATERIALIZED (
    SELECT DISTINCT catalog_id, catentry_id
    FROM catgpenrel JOIN reachable USING (catalog_id, catgroup_id) JOIN live USING (catentry_id)
), family AS (
    SELECT catentry_id_child AS child, min(catentry_id_parent) AS product
    FROM catentrel
    JOIN live parent ON parent.catentry_id = catentry_id_parent
    JOIN live child ON child.catentry_id = catentry_id_child
    WHERE btrim(catreltype_id) IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')
    GROUP BY catentry_id_child
), placed AS (
    TABLE own
    UNION
    SELECT own.catalog_id, family.child FROM family JOIN own ON own.catentry_id = family.product
)
