"""Products × offers → explained matches."""
