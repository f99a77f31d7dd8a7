-- The shop's links, in the shape of tidelta.link.
(SELECT catentry_id_parent AS parent, catentry_id_child AS child,
        CASE WHEN catreltype_id::text LIKE '%COMPONENT' THEN 'c' ELSE 'i' END::"char" AS kind FROM catentrel
 UNION ALL SELECT catentry_id_from, catentry_id_to, 'a'::"char" FROM massoccece
 UNION ALL SELECT catgroup_id, catentry_id, 'p'::"char" FROM catgpenrel
 UNION ALL SELECT catgroup_id_parent, catgroup_id_child, 'h'::"char" FROM {{template "shared/category_links"}} hierarchy)
