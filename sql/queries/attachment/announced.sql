UPDATE tidelta.attachment SET announced_under = least(announced_under, $3) WHERE asset_id = $1 AND revision = $2
