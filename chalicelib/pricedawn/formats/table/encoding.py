"""Text out of a file that doesn't say how it is encoded."""

import codecs
import re
import unicodedata

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)" write where Spanish or English is spoken.
_WESTERN = ("cp1252", "mac_roman", "cp850")
_EXPECTED = "áéíóúüñÁÉÍÓÚÑçãõâêôèöä¿¡ºª°€£®™\xa0"


def decode(content: bytes) -> str:
    return unicodedata.normalize("NFC", _decode(content)).lstrip("\ufeff")


def _decode(content: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return content.decode(encoding, errors="replace")
    even, odd = content[:400:2].count(0), content[1:400:2].count(0)
    if abs(even - odd) > len(content[:400]) / 4:
        return content.decode("utf-16-le" if odd > even else "utf-16-be", errors="replace")
    try:
        return content.decode()
    except UnicodeDecodeError:
        encoding = _legacy_encoding(content)
    # Files get pasted together, so each line has its chance to be UTF-8.
    return "".join(_utf8_or(encoding, line) for line in content.splitlines(keepends=True))


def _utf8_or(encoding: str, line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode(encoding, errors="replace")


def _legacy_encoding(content: bytes) -> str:
    """Detectors mistake a few Spanish accents for other alphabets, so ask one only about words with no ASCII."""
    runs = re.findall(rb"[\x80-\xff]+", content[:1_000_000])
    if sum(len(run) > 3 for run in runs) > len(runs) / 2:
        from charset_normalizer import from_bytes

        if guess := from_bytes(content[:1_000_000]).best():
            return guess.encoding
    sample = b"".join(runs)
    return max(_WESTERN, key=lambda name: sum(map(sample.decode(name, errors="replace").count, _EXPECTED)))
