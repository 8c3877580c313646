"""What a visitor sees around the name of the product."""
