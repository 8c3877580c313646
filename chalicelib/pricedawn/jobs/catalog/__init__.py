"""Load the merchant's catalogue, and keep the last good one."""
