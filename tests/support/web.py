"""A person at the pages, who follows links and presses buttons as a browser would."""

import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from lxml import html

from pricedawn.jobs.access.links import entry_link
from pricedawn.web.messages import Request
from pricedawn.web.routes import respond
from pricedawn.web.server import WebServer

BASE = "https://prices.aurora.example/stage"
WEB = f'[web]\nurl = "{BASE}"\neditors = ["Precios <precios@aurora.example>"]\n[report]\nto = "all@aurora.example"'


def multipart(fields, name, content):
    parts = [f'Content-Disposition: form-data; name="{key}"\r\n\r\n{value}'.encode() for key, value in fields.items()]
    parts.append(f'Content-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode() + content)
    body = b"".join(b"--edge\r\n" + part + b"\r\n" for part in parts) + b"--edge--\r\n"
    return {"headers": {"Content-Type": "multipart/form-data; boundary=edge"}, "body": body}


class Screen:
    def __init__(self, context, url, method="GET", **options):
        parts = urlsplit(url)
        assert url.startswith(f"{BASE}/"), f"{url} leaves the base address"
        path = parts.path.removeprefix(urlsplit(BASE).path)
        self.context, self.url = context, url
        self.response = respond(
            context, Request(method=method, path=path, query=dict(parse_qsl(parts.query)), **options)
        )
        if self.response.status == 303:
            self.__init__(context, urljoin(url, self.response.headers["Location"]))
        self.status = self.response.status
        self.tree = html.fromstring(self.response.body.decode() or "<p>")
        self.text = " ".join(" ".join(self.tree.xpath("//body//text()[not(ancestor::datalist)]")).split())

    def address_of(self, label):
        return urljoin(self.url, self.tree.xpath("//a[contains(., $label)]/@href", label=label)[0])

    def follow(self, label):
        return Screen(self.context, self.address_of(label))

    def press(self, label, file=None, **typed):
        button = self.tree.xpath("//button[normalize-space() = $label]", label=label)[0]
        form = next(button.iterancestors("form"))
        assert form.method == "POST"
        assert typed.keys() <= set(form.inputs.keys())
        fields = (
            dict(form.form_values()) | typed | ({button.get("name"): button.get("value")} if button.get("name") else {})
        )
        content = multipart(fields, *file) if file else {"body": urlencode(fields).encode()}
        return Screen(self.context, urljoin(self.url, form.action), "POST", **content)


def address(context, role, page):
    return f"{BASE}/{page}{'&' if '?' in page else '?'}{urlsplit(entry_link(context, BASE, role)).query}"


def screen(context, role, page, **options):
    return Screen(context, address(context, role, page), **options)


@contextmanager
def serving(context):
    with WebServer("127.0.0.1", 0, lambda: context) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()
