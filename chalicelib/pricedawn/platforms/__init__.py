"""What we know of shop platforms. Each has a folder, whose `description.py` sums it up, and `registry.py` lists them.

Nothing here sends a request or stores anything.
"""
