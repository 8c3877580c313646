"""A variant's title, the same from a page and from a platform's list."""

_NO_OPTION = "Default Title"  # a placeholder for a product's only variant, which reaches pages' markup too


def variant_title(product: str | None, *options: str | None) -> str | None:
    """Give the product's name, followed by each option that the name does not have yet."""
    title = product or ""
    for option in options:
        if not option:
            continue
        if title.casefold() in option.casefold():  # the option is a whole title itself
            title = option
        elif option != _NO_OPTION and f" {option.casefold()} " not in f" {title.casefold()} ":
            title = f"{title} - {option}"
    return title or None
