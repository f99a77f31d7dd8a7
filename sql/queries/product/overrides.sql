SELECT override.catentry_id, override.language_id, used.storeent_id, override.name, override.shortdescription,
       override.longdescription, override.keyword, override.thumbnail, override.fullimage, override.published <> 0
-- OFFSET makes the entries lead the join: a group can override a whole catalog.
FROM (SELECT * FROM catentdescovr WHERE catentry_id = ANY($1::bigint[]) OFFSET 0) override
JOIN storecatovrgrp used USING (catovrgrp_id)
WHERE used.storeent_id = ANY($2::bigint[])
ORDER BY used.sequence, catovrgrp_id
