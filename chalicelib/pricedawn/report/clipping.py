"""Long text, cut to fit."""


def clip(text: object, most: int = 110) -> str:
    """Put the text on one line, and cut it with an ellipsis if it has more than `most` characters."""
    line = " ".join(str(text or "").replace("\0", "").split())
    if len(line) <= most:
        return line
    return f"{line[: most - 1]}…"
