UPDATE tidelta.healing SET healed = healed + $1
