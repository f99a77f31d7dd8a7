-- The attributes that the entries placed in the categories $1 carry, by the entries' owners. The
-- result is small however many entries there are. OFFSET fixes the order of the joins.
SELECT DISTINCT placement.catalog_id, placement.catgroup_id, assignment.attr_id, entry.owner
FROM catgpenrel placement,
     LATERAL (SELECT catentry.catentry_id, storecent.storeent_id AS owner
              FROM catentry LEFT JOIN storecent USING (catentry_id)
              WHERE catentry.catentry_id = placement.catentry_id AND catentry.markfordelete = 0 OFFSET 0) entry,
     LATERAL (SELECT attr_id FROM catentryattr WHERE catentry_id = entry.catentry_id OFFSET 0) assignment
WHERE placement.catgroup_id = ANY($1::bigint[])
