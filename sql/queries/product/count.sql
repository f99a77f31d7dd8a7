WITH RECURSIVE {{template "product/placed"}}
SELECT count(*), count(DISTINCT catentry_id) FROM placed
