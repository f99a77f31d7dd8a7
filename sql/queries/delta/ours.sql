-- P rows, and any but F with the id -1, are another indexer's locks and markers.
(action = 'F' OR action IS DISTINCT FROM 'P' AND {{.Column}} <> -1)
