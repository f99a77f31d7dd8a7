SELECT custom.* {{template "custom/from" .}}
