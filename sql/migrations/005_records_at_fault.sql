-- Set while the dependents of a letter's id have not been found.
ALTER TABLE tidelta.dead_letter ADD unwidened boolean NOT NULL DEFAULT false;

-- The names and types of the custom fields that an index was mapped for.
ALTER TABLE tidelta.target ADD custom_columns text NOT NULL DEFAULT '';
