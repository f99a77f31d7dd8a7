SELECT count(*) AS "total.catentry.attributes",
       count(*) FILTER (WHERE usage = '1') AS "total.catentry.defining.attributes",
       count(*) FILTER (WHERE usage = '2') AS "total.catentry.descriptive.attributes"
FROM catentryattr
