-- The next time is set here too, in case this retry is lost.
WITH due AS (
    UPDATE tidelta.attachment SET retry_at = now() + interval '1 hour'
    WHERE asset_id IN (SELECT asset_id FROM tidelta.attachment WHERE retry_at <= now() ORDER BY retry_at LIMIT $1)
    RETURNING asset_id
)
SELECT asset_id FROM {{template "attachment/searchable_assets"}} asset WHERE asset_id = ANY (ARRAY(SELECT asset_id FROM due))
