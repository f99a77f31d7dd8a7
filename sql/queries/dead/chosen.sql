-- $1 holds letters' numbers, ids or names, or is NULL for all.
($1::text[] IS NULL OR ARRAY['#' || id, source_id::text, name] && $1::text[])
