"""Words out of product titles."""

import re
import unicodedata

_PLAIN_SIGNS = str.maketrans(
    {
        "™": " ",
        "®": " ",
        "×": "x",
        "”": '"',
        "″": '"',
        "“": '"',
        "’": "'",
        "´": "'",
        "`": "'",
        "º": " ",
        "–": "-",
        "‑": "-",
    }
)
_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200f\u00ad\ufeff]")
_ATOM = re.compile(r"[^\W\d_]+|\d+")


def fold(text: str) -> str:
    """Give the text in lower case, with no accents and with plain signs, so that two shops' spellings meet."""
    if text.isascii():
        return text.lower()
    return without_accents(text.translate(_PLAIN_SIGNS)).casefold()


def without_accents(text: str) -> str:
    """Take out accents and invisible characters, and spell out forms such as "²" and "º"."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def atoms(text: str) -> list[str]:
    """Split into runs of letters and runs of digits: "wh-1000xm5" and "wh 1000 xm5" have the same."""
    return _ATOM.findall(text)


def squash(text: str) -> str:
    """Give a name or a code without its case, accents, spaces and punctuation."""
    return "".join(atoms(fold(text)))


def stem(word: str) -> str:
    """Give one form for singular and plural, and for Spanish masculine and feminine. It need not be a word."""
    if len(word) < 4 or not word.isalpha():
        return word
    if word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if len(word) > 4 and word[-1] in "aeo" and word != "tinta":  # ink, whereas "tinto" is red
        word = word[:-1]
    return word
