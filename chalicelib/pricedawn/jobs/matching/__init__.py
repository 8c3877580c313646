"""Match the catalogue, the rivals' offers and the suppliers' offers."""
