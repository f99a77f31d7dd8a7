-- Earlier releases could lose a mirror's row and keep no trace of it: when one statement swapped two keys, when a
-- batch came twice, or when the dead letter of a row was dropped. So a mirror that is in use is refreshed once.
WITH in_use AS (
    UPDATE tidelta.mirror
    SET progress = progress || '{"incomplete": "an earlier release may have lost rows: run `tidelta mirror refresh`"}',
        revision = revision + 1 -- so that a leader which is running reads this
    WHERE progress->>'copied' <> ''
    RETURNING 1
)
UPDATE tidelta.barrier SET asked = asked + 1 WHERE role = 'refresh' AND EXISTS (SELECT FROM in_use);
