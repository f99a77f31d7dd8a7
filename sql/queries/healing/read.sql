SELECT kind, after_id, checked, healed, passes, passed_at FROM tidelta.healing
