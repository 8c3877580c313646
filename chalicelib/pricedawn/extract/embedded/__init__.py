"""The state that shop platforms leave in their pages for their own scripts."""
