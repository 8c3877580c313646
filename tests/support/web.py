"""A person at the pages, who follows links and presses buttons as a browser would."""

import threading
from contextlib import contextmanager
from urllib.parse import quote, urlencode, urljoin, urlsplit

from lxml import html
from waitress import wasyncore
from werkzeug.test import Client

from pricedawn.jobs.access.links import entry_link
from pricedawn.local.web_server import WebServer
from pricedawn.web.application import WebApplication
from pricedawn.web.call import Hosting

BASE = "https://prices.aurora.example/stage"
WEB = f'[web]\nurl = "{BASE}"\neditors = ["Precios <precios@aurora.example>"]\n[report]\nto = "all@aurora.example"'


def multipart(fields, name, content):
    parts = [f'Content-Disposition: form-data; name="{key}"\r\n\r\n{value}'.encode() for key, value in fields.items()]
    parts.append(f'Content-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode() + content)
    body = b"".join(b"--edge\r\n" + part + b"\r\n" for part in parts) + b"--edge--\r\n"
    return {"headers": {"Content-Type": "multipart/form-data; boundary=edge"}, "body": body}


def respond(context, method, path, query, *, headers=None, body=b"", body_limit=4_000_000):
    client = Client(WebApplication(lambda: context, Hosting(body_limit=body_limit)))
    headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
    return client.open(path, method=method, query_string=query, headers=headers, data=body)


class Screen:
    def __init__(self, context, url, method="GET", **options):
        parts = urlsplit(url)
        assert url.startswith(f"{BASE}/"), f"{url} leaves the base address"
        path = parts.path.removeprefix(urlsplit(BASE).path)
        self.context, self.url = context, url
        self.response = respond(context, method, path, quote(parts.query, safe="%&=+"), **options)
        if self.response.status_code == 303:
            self.__init__(context, urljoin(url, self.response.headers["Location"]))
        self.status = self.response.status_code
        self.tree = html.fromstring(self.response.data.decode() if self.response.mimetype == "text/html" else "<p>")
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


def listed(page):
    """Give the SKUs that the to-do page offers to tick."""
    return {tick.partition(":")[2] for tick in page.tree.xpath("//input[@name='row']/@value")}


def answer(page, action, *skus, **typed):
    """Tick these rows of the to-do page, type over the prices given by SKU, and press a button."""
    (form,) = page.tree.xpath("//form[contains(@class, 'rows')]")
    for tick in form.xpath(".//input[@name='row']"):
        version, _, sku = tick.get("value").partition(":")
        tick.checked = sku in (*skus, *typed)
        if sku in typed:
            form.inputs[f"price-{version}"].value = typed[sku]
    body = urlencode([*form.form_values(), ("do", action)]).encode()
    return Screen(page.context, urljoin(page.url, form.action), "POST", body=body)


@contextmanager
def serving(context):
    server = WebServer("127.0.0.1", 0, lambda: context)
    thread = threading.Thread(target=server.serve_until_interrupted, daemon=True)
    thread.start()
    try:
        yield server.url
    finally:
        server.waitress.task_dispatcher.shutdown()
        server.waitress.trigger.pull_trigger(lambda: wasyncore.close_all(server.waitress._map))
        thread.join()
