"""What the pricing rules need from outside: exchange rates."""
