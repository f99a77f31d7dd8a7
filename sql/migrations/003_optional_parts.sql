-- The optional Commerce columns that could be read at the last look, as TABLE.COLUMN. NULL until the first.
ALTER TABLE tidelta.installation ADD optional_parts text[];
