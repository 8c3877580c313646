"""The usual way to do the job: a Scrapy sitemap spider, extruct on three syntaxes, and SQLite.

Usage: python -m benchmarks.scrapy_peer DATABASE ORIGIN...

The table `pages` gets a row for each page that was read, with its product if it has one.
"""

import json
import sqlite3
import sys
from contextlib import closing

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


def crawl(path: str, origins: list[str]) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE pages (url TEXT, product TEXT)")

        class Shops(SitemapSpider):
            name = "shops"
            sitemap_urls = tuple(f"{origin}/sitemap.xml" for origin in origins)

            def parse(self, response: Response) -> None:
                syntaxes = ["json-ld", "microdata", "opengraph"]
                found = extruct.extract(response.text, response.url, syntaxes=syntaxes, uniform=True, errors="ignore")
                items = (item for items in found.values() for item in items if isinstance(item, dict))
                product = next((item for item in items if "product" in str(item.get("@type")).lower()), None)
                database.execute("INSERT INTO pages VALUES (?, ?)", (response.url, product and json.dumps(product)))

        process = CrawlerProcess(_SETTINGS)
        process.crawl(Shops)
        process.start()
        database.commit()


if __name__ == "__main__":
    crawl(sys.argv[1], sys.argv[2:])
