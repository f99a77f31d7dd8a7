SELECT count(*) AS "total.attributes",
       count(*) FILTER (WHERE attrusage = 1) AS "total.allowed.value.attributes",
       count(*) FILTER (WHERE coalesce(attrusage, 2) = 2) AS "total.assigned.value.attributes",
       count(*) FILTER (WHERE facetable <> 0) AS "total.facetable.attributes"
FROM attr
