SELECT facet_id, catgroup_id, storeent_id, sequence, displayable <> 0
FROM facetcatgrp WHERE catgroup_id = ANY($1::bigint[])
