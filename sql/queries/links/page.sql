SELECT parent, child, kind::text,
       NOT EXISTS (SELECT FROM {{template "links/current"}} shop
                   WHERE (shop.parent, shop.child, shop.kind) = (link.parent, link.child, link.kind) OFFSET 0)
FROM tidelta.link
WHERE (parent, kind, child) > ($1, $3::text::"char", $2)
ORDER BY parent, link.kind, child LIMIT $4
