"""Turn what was compared into a chance, with a shipped prior that adapts to the market."""
