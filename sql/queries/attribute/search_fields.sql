SELECT attr_id, mastercatalog_id, srchfieldname FROM attrdictsrchconf
WHERE attr_id = ANY($1::bigint[])
ORDER BY attrdictsrchcnf_id
