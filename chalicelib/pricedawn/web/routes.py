"""Which page answers a request."""

from html import escape

from pricedawn.jobs.context import Context
from pricedawn.web.messages import Request, Response


def respond(context: Context, request: Request) -> Response:
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": "default-src 'none'"}
    if request.path != "/bot":
        return Response(status=404, headers=headers, body=b"Not found")
    bot = context.settings.bot
    text = (
        f"{bot.user_agent} reads public product pages for {context.settings.shop.name}. It obeys robots.txt, "
        f"Crawl-delay and HTTP 429. {bot.contact or ''}"
    )
    return Response(headers=headers, body=f"<!doctype html><title>{bot.name}</title><p>{escape(text)}".encode())
