UPDATE tidelta.barrier SET asked = asked + 1 WHERE role = $1 RETURNING asked
