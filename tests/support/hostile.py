import gzip

from tests.support.server import Reply
from tests.support.shop import XML, products


def endless(start, piece):
    def answer(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n" + start)
        while True:  # until the crawler hangs up
            request.wfile.write(piece * 1000)

    return answer


def turn_hostile(pages, sitemap, packed):
    """Each shop keeps three good pages. Gives the first one's bad ones."""
    gigabyte = gzip.compress(b" " * (16 << 20)) * 64
    hostile = {
        "/bomb": Reply(gigabyte, headers={"Content-Encoding": "gzip"}),
        "/endless": endless(b"<html>", b"<p>Perfume $10.000</p>"),
        "/deep-html": Reply("<div>" * 1_000_000),
        "/deep-json": Reply(f'<script type="application/ld+json">{"[" * 1_000_000}</script>'),
    }
    pages.publish(hostile | products(3))
    sitemap.publish(products(3))
    listed = sitemap.replies["/map.xml"].body.removesuffix("</urlset>").encode()
    sitemap.replies["/map.xml"] = endless(listed, f"<url><loc>{sitemap.url}/p/0</loc></url>".encode())
    packed.publish(products(3))
    packed.replies["/map.xml"] = Reply(gzip.compress(packed.replies["/map.xml"].body.encode()) + gigabyte, headers=XML)
    return hostile
