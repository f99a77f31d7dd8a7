-- name: all
-- A default contract has a document even if CONTRACT cannot be read.
SELECT contract_id AS id, name FROM contract
UNION ALL SELECT contract_id, NULL FROM storedef WHERE contract_id IS NOT NULL

-- part: is_approved
-- True if a row of CONTRACT joined to TRADING is approved and not deleted.
(contract.state = 3 AND trading.state = 1 AND contract.markfordelete = 0 AND trading.markfordelete = 0)

-- part: is_active
-- True if the contract is approved, and the time $2 is between its start and end.
coalesce({{template "contract/is_approved"}}
         AND coalesce(starttime <= $2::timestamptz, true) AND coalesce($2::timestamptz < endtime, true), false)

-- part: lineage
-- A recursive CTE of the contracts $1, and of every version of the base contracts that they inherit from.
lineage (id) AS (
    SELECT unnest($1::bigint[])
    UNION
    SELECT contract_id FROM lineage JOIN trading ON trading_id = lineage.id JOIN contract ON family_id = reftrading_id
)

-- name: contracts
WITH RECURSIVE {{template "contract/lineage"}}
SELECT lineage.id, coalesce(contract.name, '') AS name, family_id AS family, reftrading_id AS base, {{template "contract/is_active"}} AS active,
       {{template "time/end" "endtime"}} AS end, offered.stores
FROM lineage
LEFT JOIN contract ON contract.contract_id = lineage.id
LEFT JOIN trading ON trading_id = lineage.id
LEFT JOIN (SELECT contract_id, array_agg(store_id::bigint) AS stores FROM storecntr WHERE contract_id = ANY($1::bigint[]) GROUP BY contract_id) offered
       ON offered.contract_id = lineage.id
ORDER BY lineage.id

-- name: count
-- Counts the contracts in force at the time $2 in the store $1, whose default contract is $3.
SELECT count(*) AS documents, count(*) AS sources FROM (
    SELECT contract_id FROM storecntr JOIN contract USING (contract_id) JOIN trading ON trading_id = contract_id
    WHERE store_id = $1::bigint AND {{template "contract/is_active"}}
    UNION SELECT $3::bigint WHERE $3::bigint <> 0) in_force

-- name: terms
WITH RECURSIVE {{template "contract/lineage"}}
SELECT termcond_id AS id, trading_id AS contract, tcsubtype_id AS type,
       CASE WHEN tcsubtype_id = 'CatalogFilterTC' THEN bigintfield1 END AS filter, {{idIn "stringfield1"}} AS rule,
       coalesce(timefield1 <= $2::timestamptz, true) AND coalesce($2::timestamptz < timefield2, true) AS in_period,
       (termcond_id IN (SELECT termcond_id FROM participnt WHERE partrole_id = 2)) IS TRUE AS private
FROM termcond JOIN lineage ON lineage.id = trading_id
WHERE tcsubtype_id ~ '^(CatalogFilterTC$|PriceRuleTC$|PriceTC|ProductSetTC)'
ORDER BY termcond_id
