DELETE FROM tidelta.dead_letter WHERE {{template "dead/chosen"}}
