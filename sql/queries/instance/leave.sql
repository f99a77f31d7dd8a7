DELETE FROM tidelta.instance WHERE id = $1
