"""Find which offers are which of our products, and say why. `matcher.py` lists the steps."""
