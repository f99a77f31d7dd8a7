-- part: with_filters
-- Continue it with a list of filters.
SELECT DISTINCT trading_id AS id FROM termcond WHERE tcsubtype_id = 'CatalogFilterTC' AND bigintfield1

-- part: with_rules
SELECT DISTINCT trading_id AS id FROM termcond WHERE tcsubtype_id = 'PriceRuleTC' AND {{idIn "stringfield1"}}

-- part: all_reached
-- The contracts of `found`, under the first of the changed ids.
SELECT ($1::bigint[])[1] AS from, array_agg(id ORDER BY id) AS ids FROM found HAVING count(*) > 0

-- name: heirs
-- The contracts that have one of $1 as their base, at any remove.
WITH RECURSIVE found (id) AS (
    SELECT trading_id FROM contract JOIN trading ON reftrading_id = family_id WHERE contract_id = ANY($1::bigint[])
    UNION
    SELECT trading_id FROM found JOIN contract ON contract_id = found.id JOIN trading ON reftrading_id = family_id
)
{{template "contracts/all_reached"}}

-- name: of_attributes
WITH found AS ({{template "contracts/with_filters"}} IN (
    SELECT catfilter_id FROM cfcond JOIN cfcondgrp USING (cfcondgrp_id) JOIN cfcatgroup USING (cfcatgroup_id) WHERE attr_id = ANY($1::bigint[])))
{{template "contracts/all_reached"}}

-- name: of_hierarchy
-- The contracts whose filters can have an included category below another row. Any move may change that.
WITH found AS ({{template "contracts/with_filters"}} IN (
    SELECT catfilter_id FROM cfcatgroup WHERE catgroup_id <> 0 GROUP BY catfilter_id HAVING count(*) > 1 AND bool_or(type = 1)))
{{template "contracts/all_reached"}}

-- name: reprice
-- Forgets the digests of rules that are no longer so, and reports all that may have been built from them.
WITH outdated AS (
    DELETE FROM tidelta.link WHERE parent = -1 AND kind = 'u' AND child <> {{template "price_rule/digest"}} RETURNING child
), priced (subject, key) AS (
    SELECT 'contract', id FROM ({{template "contract/all"}}) known
    UNION ALL SELECT 'product', id FROM ({{template "product/all"}}) known
)
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT subject, array_agg(key), 'build', 'price-rules' FROM priced WHERE EXISTS (SELECT FROM outdated)
GROUP BY subject, key >> 10 ORDER BY subject

-- name: unrecorded_rules
SELECT -1::bigint AS parent, digest AS child, 'u' AS kind FROM (SELECT {{template "price_rule/digest"}} AS digest OFFSET 0) rules
WHERE NOT EXISTS (SELECT FROM tidelta.link WHERE parent = -1 AND kind = 'u' AND child = digest)

-- name: unset_alarms
-- A base's alarm reports its heirs too.
WITH RECURSIVE {{template "contract/lineage"}}, edge (id, at) AS (
    SELECT id, unnest(ARRAY[{{template "time/instant" "starttime"}}, {{template "time/instant" "endtime"}}]) FROM lineage JOIN trading ON trading_id = id
    WHERE starttime IS NOT NULL OR endtime IS NOT NULL
    UNION
    SELECT id, unnest(ARRAY[{{template "time/instant" "timefield1"}}, {{template "time/instant" "timefield2"}}]) FROM lineage JOIN termcond ON trading_id = id
    WHERE tcsubtype_id = 'PriceRuleTC'
)
SELECT at AS rings_at, 'contract' AS subject, id FROM edge
WHERE at > $2 AND at < '3000-01-01'
  AND NOT EXISTS (SELECT FROM tidelta.alarm WHERE (rings_at, alarm.subject, key) = (edge.at, 'contract', edge.id))
