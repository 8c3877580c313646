"""Words as data: the loader of word files, and problems with their sentence in each language."""
