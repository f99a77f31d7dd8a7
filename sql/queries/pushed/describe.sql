INSERT INTO tidelta.pushed_description (catgroup_id, language_id, name, shortdescription, longdescription, keyword, thumbnail, fullimage, published)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9::boolean::integer)
