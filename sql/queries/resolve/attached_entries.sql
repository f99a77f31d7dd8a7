SELECT DISTINCT 'product', 'build', bigintobject_id FROM atchrel WHERE bigintobject_id IS NOT NULL
