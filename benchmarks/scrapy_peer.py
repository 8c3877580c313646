"""The usual way to do the job: a Scrapy sitemap spider, extruct on three syntaxes, and SQLite."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import extruct
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy.spiders import SitemapSpider

_SETTINGS = {
    "ROBOTSTXT_OBEY": True,
    "COOKIES_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "LOG_LEVEL": "ERROR",
    "DOWNLOAD_DELAY": 0,
}


def crawl(folder: Path, origins: list[str]) -> tuple[int, int, float]:
    """Pages, those with a stored product, and CPU-seconds."""
    visited: list[str] = []
    with closing(sqlite3.connect(folder / "offers.db")) as database:
        database.execute("CREATE TABLE offers (url TEXT, product TEXT)")

        class Shops(SitemapSpider):
            name = "shops"
            sitemap_urls = tuple(f"{origin}/sitemap.xml" for origin in origins)

            def parse(self, response: Response) -> None:
                visited.append(response.url)
                syntaxes = ["json-ld", "microdata", "opengraph"]
                found = extruct.extract(response.text, response.url, syntaxes=syntaxes, uniform=True, errors="ignore")
                items = (item for items in found.values() for item in items if isinstance(item, dict))
                if product := next((item for item in items if "product" in str(item.get("@type")).lower()), None):
                    database.execute("INSERT INTO offers VALUES (?, ?)", (response.url, json.dumps(product)))

        process = CrawlerProcess(_SETTINGS)
        process.crawl(Shops)
        began = time.process_time()
        process.start()
        database.commit()
        seconds = time.process_time() - began
        return len(visited), database.execute("SELECT count(*) FROM offers").fetchone()[0], seconds
