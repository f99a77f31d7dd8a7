-- Raises the stamp to $1 and to the last ticket, if either is higher.
UPDATE tidelta.installation SET stamp = greatest($1, (SELECT last_value FROM tidelta.ticket))
WHERE stamp < greatest($1, (SELECT last_value FROM tidelta.ticket))
RETURNING stamp
