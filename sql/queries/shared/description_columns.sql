language_id, coalesce(name, ''), coalesce(shortdescription, ''), coalesce(longdescription, ''),
coalesce(keyword, ''), coalesce(thumbnail, ''), coalesce(fullimage, ''), published <> 0
