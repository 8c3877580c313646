"""Package and deploy. The scripts of the same names run these."""
