"""All that we know of OpenCart."""
