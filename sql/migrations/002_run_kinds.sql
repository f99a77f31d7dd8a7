-- The index types that a run builds. NULL: all of them.
ALTER TABLE tidelta.run ADD kinds text[];
