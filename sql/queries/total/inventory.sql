SELECT count(*) AS "total.inventories" FROM inventory
