-- The attributes and built-in facets of the store with path $1 and master catalogs $2.
SELECT count(*), count(*) FROM (
    SELECT attr_id FROM attr WHERE storeent_id = ANY($1::bigint[])
    UNION
    SELECT srchattr_id FROM {{template "shared/built_in_facets"}} built_in
    WHERE storeent_id = ANY($1::bigint[] || 0::bigint) AND scope = ANY(($2::bigint[] || 0::bigint)::text[])
) counted
