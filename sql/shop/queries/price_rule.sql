-- part: in_use
-- For WITH RECURSIVE: the rules that each store's contracts and their bases name. A contract or term that starts in the
-- future counts, so that its prices are already indexed when it starts.
rule_term AS MATERIALIZED (
    SELECT trading_id, {{idIn "stringfield1"}} AS rule FROM termcond
    WHERE tcsubtype_id = 'PriceRuleTC' AND coalesce(now() < timefield2, true)
), unexpired AS MATERIALIZED (
    SELECT contract_id, family_id FROM contract JOIN trading ON trading_id = contract_id
    WHERE {{template "contract/is_approved"}} AND coalesce(now() < endtime, true)
), store_contract (store, id, is_default) AS (
    SELECT store_id, contract_id, true FROM storedef
    UNION SELECT store_id, contract_id, false FROM storecntr JOIN unexpired USING (contract_id)
    UNION SELECT store, contract_id, is_default FROM store_contract JOIN trading ON trading_id = store_contract.id JOIN unexpired ON family_id = reftrading_id
), in_use AS (
    SELECT store, rule, bool_or(is_default) AS is_default FROM rule_term JOIN store_contract ON store_contract.id = trading_id
    WHERE rule IS NOT NULL
    GROUP BY store, rule
)

-- part: nesting
-- The recursive half of a query `nested (id)`. It adds the rules that are nested in the rules found so far.
UNION
SELECT {{idIn "value"}} FROM nested JOIN prelement ON pricerule_id = nested.id JOIN prelementattr USING (prelement_id)
WHERE name = 'priceRuleId'

-- part: nested_rules
SELECT pricerule_id AS id, identifier FROM pricerule WHERE pricerule_id IN (TABLE nested) AND markfordelete = 0

-- part: nested_elements
SELECT prelement_id AS id, pricerule_id AS rule, coalesce(preletemplate.identifier, '') AS template, prelement.identifier, parent,
       array_remove(array_agg(name ORDER BY name, value), NULL) AS names, array_remove(array_agg(value ORDER BY name, value), NULL) AS values,
       array_remove(array_agg(tradeposcn_id ORDER BY name, value), NULL) AS lists
FROM prelement
LEFT JOIN preletemplate USING (preletemplate_id)
LEFT JOIN prelementattr USING (prelement_id)
LEFT JOIN tradeposcn ON name = 'priceListId' AND tradeposcn_id = {{idIn "value"}} AND tradeposcn.markfordelete = 0
WHERE pricerule_id IN (TABLE nested)
GROUP BY 1, 2, 3, 4, 5, sequence
ORDER BY sequence, prelement_id

-- part: digest
-- A hash that changes when the price rules in use change, so that every entry must be built again. It also covers the
-- attributes that filters compare by text or number, since entries depend on those too.
(WITH RECURSIVE {{template "price_rule/in_use"}}, nested (id) AS (SELECT rule FROM in_use {{template "price_rule/nesting"}})
 SELECT hashtextextended(concat(
     ARRAY(SELECT in_use::text FROM in_use ORDER BY store, rule),
     ARRAY(SELECT id FROM ({{template "price_rule/nested_rules"}}) one ORDER BY id),
     ARRAY(SELECT one::text FROM ({{template "price_rule/nested_elements"}}) one),
     nullif(ARRAY({{template "filter/compared"}}), '{}')), 0))

-- name: elements
WITH RECURSIVE nested (id) AS (SELECT unnest($1::bigint[]) {{template "price_rule/nesting"}})
{{template "price_rule/nested_elements"}}

-- name: named
WITH RECURSIVE {{template "price_rule/in_use"}}
SELECT store, rule FROM in_use ORDER BY store, is_default DESC, rule

-- name: rules
WITH RECURSIVE nested (id) AS (SELECT unnest($1::bigint[]) {{template "price_rule/nesting"}})
{{template "price_rule/nested_rules"}}
