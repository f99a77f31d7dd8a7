-- The savepoint lets the snapshot outlive a failure. The snapshot has not locked the file's own
-- tables, so it gives way long before the server would look for a deadlock with the shop.
SAVEPOINT custom;
SET LOCAL statement_timeout = {{.}};
SET LOCAL lock_timeout = '100ms'
