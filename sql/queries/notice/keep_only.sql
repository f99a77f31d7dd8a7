DELETE FROM tidelta.notice WHERE topic = $1 AND key <> ALL (coalesce($2::text[], '{}'))
