-- part: compared
-- The attributes that a filter's condition compares by text or number, rather than by value id.
SELECT DISTINCT attr_id FROM cfcond JOIN cfcondval USING (cfcond_id)
WHERE cfcond.type = 0 AND attr_id IS NOT NULL AND (attrval_id IS NULL OR operator ~ '(contains|THAN)$')
ORDER BY attr_id

-- part: value_columns
attrval_id AS id, attr_id AS attribute, language_id AS language,
coalesce(stringvalue, '') AS string, integervalue AS integer, floatvalue AS float, coalesce(value, '') AS other

-- name: assigned_values
-- The texts and numbers of the values $1 that belong to the attributes $2. "+ 0" stops the planner from using the index on
-- attr_id, which is less selective.
SELECT {{template "filter/value_columns"}} FROM attrval JOIN attrvaldesc USING (attrval_id)
WHERE attrval_id = ANY($1::bigint[]) AND attr_id + 0 = ANY($2::bigint[])

-- name: categories
SELECT cfcatgroup_id AS id, catfilter_id AS filter, catgroup_id AS category, type, condgrprelation AS relation
FROM cfcatgroup WHERE catfilter_id = ANY($1::bigint[])
ORDER BY cfcatgroup_id

-- name: compared_attributes
{{template "filter/compared"}}

-- name: conditions
SELECT cfcond_id AS id, cfcondgrp_id AS group, cfcatgroup_id AS category, conditionrelation AS relation, cfcond.type,
       attr_id AS attribute, propertyname AS property, operator
FROM cfcond JOIN cfcondgrp USING (cfcondgrp_id) JOIN cfcatgroup USING (cfcatgroup_id)
WHERE catfilter_id = ANY($1::bigint[])
ORDER BY cfcondgrp_id, cfcond_id

-- name: filters
SELECT catfilter_id AS id, catalog_id AS catalog, identifier FROM catfilter WHERE catfilter_id = ANY($1::bigint[])

-- name: operands
SELECT cfcond_id AS condition, attrval_id AS value, language_id AS language,
       stringvalue AS string, integervalue AS integer, floatvalue AS float, '' AS other
FROM cfcondval JOIN cfcond USING (cfcond_id) JOIN cfcondgrp USING (cfcondgrp_id) JOIN cfcatgroup USING (cfcatgroup_id)
WHERE catfilter_id = ANY($1::bigint[])
ORDER BY cfcondval_id

-- name: sets
SELECT cfproductset_id AS id, catfilter_id AS filter, type, array_remove(array_agg(catentry_id), NULL) AS entries
FROM cfproductset LEFT JOIN prsetcerel USING (productset_id)
WHERE catfilter_id = ANY($1::bigint[])
GROUP BY 1, 2, 3 ORDER BY 1

-- name: values
-- Every value of the attributes $1, in each language. The highest language id comes first, which is usually English (-1).
SELECT {{template "filter/value_columns"}}
FROM attrval JOIN attrvaldesc USING (attrval_id)
WHERE attr_id = ANY($1::bigint[])
ORDER BY attrval_id, language_id DESC
