import ast
import re
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from pricedawn.jobs.morning.report import make_report
from pricedawn.language.errors import UserError
from pricedawn.model.status import SiteState
from pricedawn.report.causes import phrases_in, translate
from tests.support.catalogs import read, workbook

ENGLISH = re.compile(r"\b(is|the|it|row|column|not|and|or|sheet|of|to)\b")
UNTIDY = """sku,title,price,EAN,stock,Costo con IVA,Oferta
A,a,consultar,7.8E+12,muchos,1,
B,b,10 USD,123,1,1,
B,b,5000,,1,1,4000
,c,5000,,1,1,
D,,5000,,1,1,
E,e,-5,,1,1,
F,f,54.99,,1,1,
G,g,1,2,3,4,5,6
"""


def sentences_in(folder):
    """The fixed parts of every string in the code, with its blanks as {}."""
    for file in Path(str(files("pricedawn"))).glob(folder):
        tree = ast.parse(file.read_text(encoding="utf-8"))
        inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.JoinedStr):
                inner |= set(map(id, node.values))
                yield "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in inner:
                yield node.value


def test_every_sentence_of_the_catalogues_readers_has_its_spanish():
    sentences = [text for text in sentences_in("catalog/*.py") if ENGLISH.search(text) and text.count(" ") > 2]
    assert len(sentences) > 40
    named = (text.replace("only {} is read, not {}", 'only sheet "A" is read, not sheet "B"') for text in sentences)
    named = (text.replace("a price {} VAT", "a price with VAT") for text in named)
    assert [text for text in named if ENGLISH.search(translate(text, "es"))] == []


def test_each_phrase_keeps_its_blanks():
    assert [english for english, text in phrases_in("es").items() if english.count("{}") != text.count("{}")] == []


def test_the_problems_of_an_untidy_file_are_told_in_spanish_with_their_cells():
    told = [translate(str(problem), "es") for problem in read(UNTIDY).problems]
    assert len(told) == 13
    assert [text for text in told if ENGLISH.search(text)] == []
    assert 'catalog.csv, fila 3, columna "price": 10 USD está en USD, no en CLP. Conviértalo.' in told


def test_a_second_sheet_and_a_missing_column_are_told_in_spanish():
    rows = [("sku", "title", "price"), ("A", "a", 5000)]
    (problem,) = read(workbook(Uno=rows, Dos=rows)).problems
    assert translate(problem.message, "es") == 'solo se lee la hoja "Uno", no la hoja "Dos". Use una sola hoja.'
    with pytest.raises(UserError) as refused:
        read("sku,title,{0}\nA,a,1\n")
    assert 'Los encabezados son "sku", "title", "{0}". Cambie' in translate(str(refused.value), "es")


def test_english_and_unknown_causes_stay_as_they_are():
    assert translate("a.csv, row 2: the file is empty.", "en") == "a.csv, row 2: the file is empty."
    assert translate("[SSL: WRONG_VERSION_NUMBER]", "es") == "[SSL: WRONG_VERSION_NUMBER]"


def test_a_spanish_report_gives_its_causes_in_spanish(market):
    shop = market()
    settings = shop.context.settings
    spanish = settings.model_copy(update={"shop": settings.shop.model_copy(update={"language": "es"})})
    shop.context = replace(shop.context, settings=spanish)
    shop.end_night("lila", stop=SiteState.FORBIDDEN, detail="robots.txt forbids its pages")
    catalog = replace(read("sku,title,price\nA,a,consultar\n"), fallback="catalog.csv: the file is empty.")
    make_report(shop.context, catalog)
    for form in (shop.email_part(), shop.email_part("html"), shop.file("report.html").decode()):
        for cause in ("su robots.txt prohíbe sus páginas", "no es un número.", "el archivo está vacío."):
            assert cause in form
