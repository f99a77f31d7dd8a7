SELECT count(*) AS "total.attribute.values",
       count(*) FILTER (WHERE valusage IN (1, 2)) AS "total.allowed.attribute.values",
       count(*) FILTER (WHERE valusage IS NULL) AS "total.assigned.attribute.values"
FROM attrval
