import ast
from pathlib import Path

import pytest
from pydantic import ValidationError

import pricedawn
from pricedawn.platforms.recognition import recognise_without_home
from pricedawn.platforms.registry import PLATFORMS
from pricedawn.settings.site import SiteSettings

SOURCE = Path(pricedawn.__file__).parent
HOME = "https://x.example/"


def test_every_platforms_folder_is_in_the_registry():
    folders = [path.parent.name for path in SOURCE.glob("platforms/*/description.py")]
    assert sorted(folders) == sorted(platform.name for platform in PLATFORMS)


def test_the_names_that_are_stored_never_change():
    lists = [api.name for platform in PLATFORMS for api in platform.lists]
    assert len(lists) == len(set(lists))
    assert {"shopify", "woocommerce_rest", "woocommerce_store", "vtex"} <= set(lists)
    assert {"shopify", "woocommerce", "vtex", "jumpseller"} <= {platform.name for platform in PLATFORMS}


def test_no_code_outside_the_platforms_folder_decides_by_a_platform():
    names = {platform.name for platform in PLATFORMS} | {api.name for platform in PLATFORMS for api in platform.lists}
    folders = tuple(f"pricedawn.platforms.{platform.name}" for platform in PLATFORMS)
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if path.relative_to(SOURCE).parts[0] in ("platforms", "demo") or not any(name in text for name in names):
            continue
        for node in ast.walk(ast.parse(text)):
            assert not (isinstance(node, ast.Constant) and node.value in names), path
            assert not (isinstance(node, ast.ImportFrom) and node.module.startswith(folders)), path


def test_a_site_may_name_only_a_platform_that_we_can_recognise():
    assert SiteSettings(url=HOME, platform="vtex").platform == "vtex"
    with pytest.raises(ValidationError, match=r"should be 'sitemap', .*'shopify'.*, not 'shopfy'"):
        SiteSettings(url=HOME, platform="shopfy")


def test_a_shop_that_moved_to_shopify_with_its_old_robots_rules_is_known_without_its_home_page():
    robots = "# we use Shopify as our ecommerce platform\nDisallow: /wp-content/uploads/wc-logs/\n"
    assert recognise_without_home(HOME, robots=robots).platform == "shopify"
