"""The parts of a loopback market that the crawl's benchmarks share."""

from collections.abc import Iterable
from pathlib import Path

from pricedawn.demo.storefront import Answer


def listing(origin: str, path: str, pages: Iterable[str]) -> Answer:
    """robots.txt, a home page and a sitemap of the pages."""
    if path == "/robots.txt":
        return Answer(f"User-agent: *\nDisallow: /cart\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
    if path == "/sitemap.xml":
        rows = "".join(f"<url><loc>{origin}{page}</loc><lastmod>2024-06-13</lastmod></url>" for page in pages)
        return Answer(f"<urlset>{rows}</urlset>".encode(), "application/xml")
    return Answer(b"<html><title>Shop</title></html>", status=200 if path == "/" else 404)


def write_settings(
    folder: Path, origins: Iterable[str], currency: str = "USD", delay: float = 0, minutes: int = 1440
) -> None:
    sites = "".join(f'shop{number} = "{origin}"\n' for number, origin in enumerate(origins))
    (folder / "pricedawn.toml").write_text(
        f'[shop]\nname = "Aurora"\ncatalog = "catalog.csv"\ncurrency = "{currency}"\n'
        '[bot]\nname = "AuroraBot"\ninfo_url = "https://aurora.example/bot"\n'
        f"[crawl]\ndelay = {delay}\nmax_minutes = {minutes}\nallow_private_addresses = true\n[sites]\n{sites}"
    )
