-- A cycle's key is its categories. It is gone once a batch has built one of them and not met it.
DELETE FROM tidelta.notice
WHERE topic = 'cycle' AND string_to_array(key, ' ') && $1::bigint[]::text[] AND key <> ALL (coalesce($2::text[], '{}'))
