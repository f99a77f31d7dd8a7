-- part: with_filters
-- Selects the contracts that use catalog filters. The caller appends the comparison with the filters' ids.
SELECT DISTINCT trading_id AS id FROM termcond WHERE tcsubtype_id = 'CatalogFilterTC' AND bigintfield1

-- part: with_rules
SELECT DISTINCT trading_id AS id FROM termcond WHERE tcsubtype_id = 'PriceRuleTC' AND {{idIn "stringfield1"}}

-- part: all_reached
-- Returns the contracts in `found` as dependents of the first changed id.
SELECT ($1::bigint[])[1] AS from, array_agg(id ORDER BY id) AS ids FROM found HAVING count(*) > 0

-- name: heirs
-- Finds the contracts that inherit from a contract in $1, directly or through other contracts.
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
-- Finds the contracts whose filter has several categories, of which at least one is included. Moving any category may put an
-- included category below another category of the filter.
WITH found AS ({{template "contracts/with_filters"}} IN (
    SELECT catfilter_id FROM cfcatgroup WHERE catgroup_id <> 0 GROUP BY catfilter_id HAVING count(*) > 1 AND bool_or(type = 1)))
{{template "contracts/all_reached"}}

-- name: reprice
-- Drops the outdated digests of the price rules, and reports every entry and contract if there was such a digest.
WITH outdated AS (
    DELETE FROM tidelta.price_rule_digest WHERE digest <> {{template "price_rule/digest"}} RETURNING digest
), priced (subject, key) AS (
    SELECT 'contract', id FROM ({{template "contract/all"}}) known
    UNION ALL SELECT 'product', id FROM ({{template "product/all"}}) known
)
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT subject, array_agg(key), 'build', 'price-rules' FROM priced WHERE EXISTS (SELECT FROM outdated)
GROUP BY subject, key >> 10 ORDER BY subject

-- name: unrecorded_digest
SELECT digest FROM (SELECT {{template "price_rule/digest"}} AS digest OFFSET 0) rules
WHERE NOT EXISTS (SELECT FROM tidelta.price_rule_digest recorded WHERE recorded.digest = rules.digest)

-- name: record_digest
INSERT INTO tidelta.price_rule_digest SELECT unnest($1::bigint[]) ON CONFLICT DO NOTHING

-- name: unset_alarms
-- Finds the future starts and ends of the contracts and their bases that have no alarm. The alarm of a base contract also
-- reaches the contracts that inherit from it.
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
