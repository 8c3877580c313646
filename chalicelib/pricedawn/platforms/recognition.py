"""Tell a shop's platform from its headers, its home page and its robots.txt."""

from collections.abc import Mapping

from pricedawn.model.platform import NO_PLATFORM, Platform, Recognition
from pricedawn.platforms.registry import PLATFORMS, description_of

_MARKS = {platform.name: platform.marks for platform in PLATFORMS if platform.marks}
_MAX_BORROWED_FILES = 4


def recognise(
    url: str, headers: Mapping[str, str], body: bytes, *, robots: str = "", named: Platform | None = None
) -> Recognition:
    """Say which platform a home page belongs to, with what its lists need from it. `named` overrules the marks."""
    name = named or _platform_in_headers(headers) or _platform_in_page(body) or _platform_in_robots(robots)
    recognition = Recognition(platform=name or NO_PLATFORM, home=url)
    read_home = description_of(name).read_home
    if read_home:
        return read_home(recognition, headers, body)
    return recognition


def recognise_without_home(url: str, *, robots: str = "", named: Platform | None = None) -> Recognition | None:
    """Say which platform the settings or robots.txt name. None if we must ask for the home page all the same."""
    name = named or _platform_in_robots(robots)
    if name is None or _needs_home_page(name):
        return None
    return Recognition(platform=name, home=url)


def _needs_home_page(name: Platform) -> bool:
    return description_of(name).read_home is not None


def _platform_in_headers(headers: Mapping[str, str]) -> Platform | None:
    lines = "\n".join(f"{name}: {value}" for name, value in headers.items()).lower()
    for name, marks in _MARKS.items():
        if marks.in_headers and marks.in_headers.search(lines):
            return name
    return None


def _platform_in_page(body: bytes) -> Platform | None:
    """Give the platform with the most marks in the page, since a shop may borrow a picture from another's host."""
    counts = {name: len(marks.in_page.findall(body)) for name, marks in _MARKS.items() if marks.in_page}
    if any(counts.values()):
        return max(counts, key=lambda name: counts[name])
    for name, marks in _MARKS.items():
        if marks.shared_file_host and body.count(marks.shared_file_host) > _MAX_BORROWED_FILES:
            return name
    return None


def _platform_in_robots(robots: str) -> Platform | None:
    """Give the platform that robots.txt shows. Of two, take the one that spares us asking for the home page."""
    shown = [name for name, marks in _MARKS.items() if marks.in_robots and marks.in_robots.search(robots)]
    return min(shown, key=_needs_home_page, default=None)
