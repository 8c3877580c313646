"""The parts of a loopback market that the crawl's benchmarks share."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

from pricedawn.demo.storefront import ShopAnswer


@contextmanager
def serve_many(answer: Callable[[str, str], ShopAnswer], hosts: int) -> Iterator[list[str]]:
    """The origins of that many shops, all served by one thread, so that the cores are left to the crawl."""

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        origin = "http://{}:{}".format(*writer.get_extra_info("sockname"))
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                reply = answer(origin, request.split(b" ", 2)[1].decode())
                head = f"HTTP/1.1 {reply.status} \r\nContent-Type: {reply.content_type}\r\n"
                writer.write(f"{head}Content-Length: {len(reply.body)}\r\n\r\n".encode() + reply.body)
                await writer.drain()
        writer.close()

    loop = asyncio.new_event_loop()
    servers = [loop.run_until_complete(asyncio.start_server(talk, "127.0.0.1", 0)) for _ in range(hosts)]
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield ["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers]
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for server in servers:
            server.close()
        loop.close()


def listing(origin: str, path: str, pages: Iterable[str]) -> ShopAnswer:
    """robots.txt, a home page and a sitemap of the pages."""
    if path == "/robots.txt":
        return ShopAnswer(f"User-agent: *\nDisallow: /cart\nSitemap: {origin}/sitemap.xml\n".encode(), "text/plain")
    if path == "/sitemap.xml":
        rows = "".join(f"<url><loc>{origin}{escape(page)}</loc><lastmod>2024-06-13</lastmod></url>" for page in pages)
        return ShopAnswer(f"<urlset>{rows}</urlset>".encode(), "application/xml")
    return ShopAnswer(b"<html><title>Shop</title></html>", status=200 if path == "/" else 404)


def write_settings(
    folder: Path, origins: Iterable[str], currency: str = "USD", delay: float = 0, minutes: int = 1440
) -> None:
    sites = "".join(f'shop{number} = "{origin}"\n' for number, origin in enumerate(origins))
    (folder / "pricedawn.toml").write_text(
        f'[shop]\nname = "Aurora"\ncatalog = "catalog.csv"\ncurrency = "{currency}"\n'
        '[bot]\nname = "AuroraBot"\ninfo_url = "https://aurora.example/bot"\n'
        f"[crawl]\ndelay = {delay}\nmax_minutes = {minutes}\nallow_private_addresses = true\n[sites]\n{sites}"
    )
