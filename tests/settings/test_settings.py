import re
from datetime import time

import pytest

from pricedawn.language.errors import UserError
from pricedawn.settings.parse import parse_settings
from tests.support.builders import settings_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            settings_text('lila = { url = "https://a.example", rol = "x" }'),
            'sites.lila.rol: unknown key. Did you mean "role"?',
        ),
        (settings_text(shop="delay = 2"), "shop.delay: unknown key. Does it belong under [crawl] or [sites]?"),
        (settings_text('lila = "lila.example"'), "sites.lila.url: write a whole web address"),
        (settings_text('a = "https://x.example"\nb = "http://www.x.example/"'), "sites.b: the same shop as sites.a"),
        (settings_text('a = { url = "https://x.example", price_selector = "..." }'), "sites.a.price_selector"),
        (settings_text(shop="vat = 19"), "shop.vat: write a share from 0 to 1: 0.19 for 19%"),
        (settings_text(shop="vat = 0,19"), "decimal point"),
        (settings_text(shop="language = “es”"), "straight quotes"),
        (settings_text(shop='timezone = "Santiago"'), "shop.timezone"),
        (settings_text(crawl='start = "25:00"'), "crawl.start"),
        (settings_text(more="[rates]\nUSD = 0"), "rates.USD"),
        (settings_text().replace("CLP", "pesos"), "shop.currency"),
        (settings_text().replace("true", "false"), "crawl.delay: under 1 second is only for private addresses"),
        (settings_text().replace("AuroraBot", "Googlebot"), "bot.name"),
        (settings_text().replace("AuroraBot", "Aurora Bot\\r\\nX: y"), "bot.name"),
        (settings_text().replace("AuroraBot", "DuckDuckBot"), "would pass us off as someone else"),
        (settings_text('lila.cl = "https://lila.example"'), 'a name with a dot needs quotes: "lila.cl"'),
        (settings_text('a = { ulr = "https://x.example" }'), 'Did you mean "url"?'),
        (settings_text('a = { url = "https://x.example", exclude = [""] }'), "sites.a.exclude.0: empty"),
        (settings_text('a = { url = "https://x.example", secret = "ck_1:cs_2" }'), "secret: this is the key itself"),
        (settings_text('a = { url = "https://x.example", country = "UK" }'), 'a.country: "UK" is no country code'),
        ("", "bot: missing"),
    ],
)
def test_an_error_names_the_file_and_the_key(text, message):
    with pytest.raises(UserError, match=rf"(?s)^pricedawn\.toml: .*{re.escape(message)}"):
        parse_settings(text.encode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = settings_text('"peña" = "https://a.example"', crawl="start = 22:30:00")
    settings = parse_settings(text.replace("\n", "\r\n").encode(encoding))
    assert settings == parse_settings(text.encode())
    assert settings.crawl.start == time(22, 30)


@pytest.mark.parametrize(
    ("keys", "country"),
    [
        ("", None),
        ('timezone = "Europe/Madrid"', "ES"),
        ('timezone = "America/Argentina/Buenos_Aires"', "AR"),
        ('timezone = "Europe/Madrid"\ncountry = "pt"', "PT"),
    ],
)
def test_the_country_is_the_time_zones_unless_it_is_set(keys, country):
    assert parse_settings(settings_text(shop=keys).encode()).shop.home_country == country
