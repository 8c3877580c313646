"""A variant's title, the same from a page and from a platform's list."""


def variant_title(product: str | None, *options: str | None) -> str | None:
    """The product's name, followed by whatever tells this variant from its siblings."""
    title = product or ""
    for option in filter(None, options):
        if title.casefold() in option.casefold():
            title = option
        elif f" {option.casefold()} " not in f" {title.casefold()} " and option != "Default Title":
            title = f"{title} - {option}"
    return title or None
