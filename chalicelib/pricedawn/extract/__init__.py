"""Page bytes → listings."""
