-- CATTOGRP, with the pushed categories that are at the top.
(SELECT catalog_id, catgroup_id, sequence FROM cattogrp
 UNION ALL
 SELECT pushed.catalog_id, pushed.catgroup_id, pushed.sequence
 FROM tidelta.pushed_parent pushed
 WHERE pushed.parent_id IS NULL
   AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))
