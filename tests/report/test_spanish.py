"""A Spanish report of a night on which much went wrong, from the user's files to what the reader gets."""

import io
import os
import re
import socket
from email import message_from_bytes, policy

import pytest
from lxml import html
from openpyxl import load_workbook

from pricedawn.local.run import run_night
from pricedawn.model.access import Role
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.web import screen

USERS_TEXT = "Seat, row 4"
ENGLISH = re.compile(
    r"\b(is|the|it|in|row|column|not|and|or|of|to|file|such|more|top|rising|failed|refused|connection)\b", re.IGNORECASE
)
FILES = {
    "catalog.csv": f'sku,nombre,precio\nA,"{USERS_TEXT}",5000\nB,Bruma,"{USERS_TEXT}"\n',
    "andes.csv": f"nombre,ean,precio\nSal,{gtin(1)},2000\nMar,{gtin(2)},mucho\nSol,{gtin(3)},poco\n",
    "trends/notas.csv": "nada que sirva",
    "trends/consultas.csv": '"perfume: (3/4/29 - 3/4/30, Chile)"\n\nTOP\nventisca,100\n\nRISING\nluna,+250%\n',
}


@pytest.fixture
def context(workspace, server, tmp_path, cleanup):
    server.replies["/robots.txt"] = Reply(status=500)
    deaf = cleanup.enter_context(socket.socket())
    deaf.bind(("127.0.0.1", 0))  # it never listens, so it refuses every connection
    sites = [f'lila = "{server.url}"', f'faro = "http://127.0.0.1:{deaf.getsockname()[1]}"']
    sites += [f'{name} = {{ price_list = "{name}.csv", prices_include_vat = false }}' for name in ("andes", "costa")]
    context = workspace("\n".join(sites), shop='language = "es"')
    for name, text in FILES.items():
        context.files.write(name, text.encode())
        os.utime(tmp_path / name, (context.clock.now().timestamp(),) * 2)
    run_night(context)
    return context


def visible_text(page):
    return "\n".join(html.fromstring(page).xpath("//body//text()[not(ancestor::script)]"))


def all_that_is_read(context):
    """The text of the page, the workbook, both parts of both emails, and the catalogue's web page."""

    def file(name):
        return context.files.read(f"reports/{context.today}/{name}")

    texts = {"page": visible_text(file("report.html").decode()), "web": screen(context, Role.EDITOR, "catalog").text}
    workbook = load_workbook(io.BytesIO(file("report.xlsx")))
    texts["workbook"] = "\n".join(str(cell) for sheet in workbook for row in sheet.values for cell in row if cell)
    for name in ("email", "opportunities"):
        message = message_from_bytes(file(f"{name}.eml"), policy=policy.default)
        texts[name] = f"{message['Subject']}\n{message.get_body(['plain']).get_content()}"
        texts[f"{name} as html"] = visible_text(message.get_body(["html"]).get_content())
    return texts


def test_every_trouble_is_told_in_spanish_and_the_users_text_stays_as_it_is(context, tmp_path):
    texts = all_that_is_read(context)
    for name, text in texts.items():
        ours = text.replace(USERS_TEXT, "").replace(str(tmp_path), "").splitlines()
        assert [line for line in ours if ENGLISH.search(line)] == [], name
        assert "Seat, fila" not in text
    for name in ("page", "workbook", "email", "email as html", "web"):
        assert f'"{USERS_TEXT}" no es un número' in texts[name]
    for said in (
        'andes.csv, fila 3, columna "precio": "mucho" no es un número',
        "costa.csv: no existe",
        "No se pudo leer una fuente de demanda. trends/notas.csv",
        "en aumento",
        "principales",
        "HTTP 500",
        "conexión",
    ):
        assert said in texts["page"]
