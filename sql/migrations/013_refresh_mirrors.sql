-- Earlier releases could lose a mirror's row and keep no trace of it: when one statement swapped two keys, when a
-- batch came twice, or when the dead letter of a row was dropped. So a mirror that is in use is refreshed once.
-- If it waits for a person to mend something first, the refresh is left to that person: it would pass over the
-- records of a stop, and might copy the wrong database or lack a new column.
UPDATE tidelta.barrier SET asked = asked + 1
FROM tidelta.mirror, tidelta.mirror_health
WHERE role = 'refresh' AND progress->>'copied' <> '' AND coalesce(health->>'stopped', '') = ''
AND (progress->>'incomplete' = '' OR asked > answered);

UPDATE tidelta.mirror
SET progress = progress || '{"incomplete": "an earlier release may have lost rows: run `tidelta mirror refresh`"}',
    revision = revision + 1 -- so that a leader which is running reads this
WHERE progress->>'copied' <> '' AND progress->>'incomplete' = '';
