-- CATGRPREL, with the links of pushed categories.
(SELECT catalog_id, catgroup_id_parent, catgroup_id_child, sequence FROM catgrprel
 UNION ALL
 SELECT pushed.catalog_id, pushed.parent_id, pushed.catgroup_id, pushed.sequence
 FROM tidelta.pushed_parent pushed
 WHERE pushed.parent_id IS NOT NULL
   AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))
