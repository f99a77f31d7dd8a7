WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT count(*), count(DISTINCT catgroup_id) FROM reachable
