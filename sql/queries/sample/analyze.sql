ANALYZE {{sourceTables}}
