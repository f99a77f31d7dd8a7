{{template "resolve/catalog_identifier"}}
