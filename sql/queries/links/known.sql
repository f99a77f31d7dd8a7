-- Today's links and yesterday's.
({{template "links/current"}} UNION ALL SELECT parent, child, kind FROM tidelta.link)
