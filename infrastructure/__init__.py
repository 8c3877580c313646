"""The stack's template, and the programs that package, deploy and rehearse it."""
