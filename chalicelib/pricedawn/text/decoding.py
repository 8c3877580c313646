"""Text out of a user's file, which doesn't say how it is encoded."""

import unicodedata

from w3lib.encoding import html_to_unicode

# The library guesses as a browser does, and leans to a country's code page by the page's domain. With this one, a
# few accents are Windows-1252, as Excel writes it where Spanish or English is spoken. Nothing is fetched.
_WESTERN_DOMAIN = "https://example.es/"


def decode_user_file(content: bytes) -> str:
    """Give the text of a file in UTF-8, in UTF-16 with a byte-order mark, or in a Windows code page."""
    _, text = html_to_unicode(None, content, url=_WESTERN_DOMAIN)
    return unicodedata.normalize("NFC", text).lstrip("\ufeff")
