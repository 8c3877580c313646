"""Errors that are meant for a person."""


class UserError(Exception):
    """Something that the user can put right. The message names the file, the place and the cause."""
