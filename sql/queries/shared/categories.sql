-- CATGROUP with its owners, and the pushed categories.
(SELECT catgroup_id, member_id, identifier::text, markfordelete <> 0 AS deleted,
        ARRAY(SELECT storeent_id FROM storecgrp WHERE storecgrp.catgroup_id = catgroup.catgroup_id) AS owners
 FROM catgroup
 UNION ALL
 SELECT pushed.catgroup_id, NULL, pushed.identifier, false, ARRAY[pushed.store_id]
 FROM tidelta.pushed_category pushed
 WHERE NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))
