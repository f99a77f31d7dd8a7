{{template "resolve/value"}}
