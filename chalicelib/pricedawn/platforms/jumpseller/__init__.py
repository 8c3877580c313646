"""All that we know of Jumpseller."""

NAME = "jumpseller"
