"""Rivals whose prices come from a file."""

from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest

from pricedawn.cli.sites_view import print_sites
from pricedawn.formats.table.amounts import BadCell
from pricedawn.formats.table.dates import day_comes_first, read_date
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.morning.report import compare_catalog, make_report
from pricedawn.jobs.offers.past_prices import import_past_prices
from pricedawn.jobs.offers.rival_lists import check_rival_list
from pricedawn.jobs.review.decisions import decide, decisions
from pricedawn.jobs.sites import removed_sites
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.settings.site import SiteSettings
from tests.support.market import Market

FERIA = 'feria = { price_list = "feria.csv", role = "competitor" }'
CATALOG = "sku,title,price,ean\nA,Leche Nube 1 L,1000,7801234567894\nB,Hervidor Bruma,20000,\n"


@pytest.fixture
def context(workspace):
    context = workspace(f'{FERIA}\nlila = "https://lila.example"', shop='vat = 0.19\ncountry = "CL"')
    context.files.write("catalog.csv", CATALOG.encode())
    return context


def morning(context, rows=None):
    """Give each product's verdict, rival and price. The clock starts on 4 March 2030."""
    if rows:
        context.files.write("feria.csv", rows.encode())
    catalog = load_catalog(context)
    match_all(context, catalog.products)
    return {
        item.product.sku: (item.verdict, item.best and item.best.site_name, item.best_price)
        for item in compare_catalog(context, catalog)
    }


def history(context):
    return sorted((row["site"], row["date"], row["price"]) for row in EXPORTS["prices"].records(context))


def test_one_file_gives_several_rivals_and_their_history_and_a_bad_row_costs_no_other(context):
    rows = (
        "Fecha;Tienda;Producto;EAN;Nuestro SKU;Precio;Precio competencia\n"
        "01/03/2030;Mega;Leche entera;7801234567894;;1.000;1.200\n"
        "04/03/2030;MEGA;Leche entera;7801234567894;;1.000;900\n"
        "04/03/2030;Lila;Tetera eléctrica;;B;20.000;25.000\n"
        "04/03/2030;Aurora;Hervidor Bruma;;B;20.000;20.000\n"
        "ayer;Mega;Tetera;;B;20.000;100\n"
        "09/03/2030;Mega;Tetera;;B;20.000;100\n"
    )
    assert morning(context, rows) == {"A": ("lose", "Mega", 900), "B": ("win", "Lila (feria)", 25000)}
    assert history(context) == [
        ("Lila (feria)", "2030-03-04", "25000"),
        ("Mega", "2030-03-01", "1200"),
        ("Mega", "2030-03-04", "900"),
    ]
    statuses = site_statuses(context)
    assert [status.name for status in statuses] == ["Mega", "Lila (feria)", "lila"]
    assert ("row 6" in str(statuses[0].detail), statuses[1].detail) == (True, None)
    assert removed_sites(context) == []
    make_report(context, load_catalog(context))
    assert "the file feria.csv" in Market(context).email_part("html")


def test_old_prices_stop_counting_and_the_report_says_why(context):
    assert morning(context, "date,sku,price\n2030-03-04,A,900\n")["A"] == ("lose", "feria", 900)
    context.clock.advance(days=3)
    assert morning(context)["A"] == ("unknown", None, None)
    assert "feria.csv are from 2030-03-04" in " ".join(make_report(context, load_catalog(context)).notices)
    assert len(history(context)) == 1


def test_an_old_file_that_comes_back_adds_only_history(context):
    morning(context, "date,sku,price\n2030-03-04,A,900\n")
    assert morning(context, "date,sku,price\n2030-03-03,A,1500\n")["A"] == ("lose", "feria", 900)
    assert [price for _, _, price in history(context)] == ["1500", "900"]


def test_a_file_takes_back_its_own_match_but_never_an_editors_no(context):
    row = "date,url,our sku,title,price\n2030-03-04,https://x.example/1,{},Artículo 77,5000\n"
    assert morning(context, row.format("A"))["A"][0] == "win"
    assert [verdict for verdict, *_ in morning(context, row.format("B")).values()] == ["unknown", "lose"]
    ((site, decision),) = decisions(context)
    decide(context, site, decision.offer_id, "B", same=False)
    context.clock.advance(days=1)
    assert morning(context)["B"][0] == "unknown"


@pytest.mark.parametrize(
    "rows",
    [
        "date,sku,title,price\n2030-03-04,A,Taladro Rayo,900\n",
        "date,our sku,ean,price\n2030-03-04,A,4006381333931,900\n",
    ],
)
def test_a_code_that_is_ours_by_chance_or_against_the_barcode_is_no_match(context, rows):
    assert morning(context, rows)["A"][0] == "unknown"


def test_a_file_whose_prices_all_halve_is_held(context):
    def rows(day, price):
        return "date,sku,price\n" + "".join(f"2030-03-0{day},{sku},{price}\n" for sku in "ACDEFG")

    assert morning(context, rows(4, 1200))["A"][0] == "win"
    context.clock.advance(days=1)
    assert morning(context, rows(5, 600))["A"][0] == "unknown"


def test_past_prices_join_a_crawled_offer_and_replace_none(context):
    Market(context).see("lila", "950")
    rows = b"date,competitor,my sku,price\n2030-01-02,lila.example,A,990\n2030-03-04,Lila,A,1\n2030-01-02,Lila,B,5\n"
    rows += b"2030-01-02,Faro,A,5\n"
    settings = SiteSettings(price_list="old.csv", role="competitor")
    found = check_rival_list(context.settings, settings, UserFile("old.csv", rows, None), context.clock.now())
    outcome = import_past_prices(context, found)
    assert (outcome.added, outcome.already_held, [problem.row for problem in outcome.problems]) == (1, 1, [4, 5])
    assert import_past_prices(context, found).added == 0
    assert history(context) == [("lila", "2030-01-02", "990"), ("lila", "2030-03-04", "950")]


def test_dates_follow_their_column_and_are_never_guessed():
    assert day_comes_first(["03/04/2030", "12/31/2030"]) is False
    assert read_date("03/04/30", day_first=True) == date(2030, 4, 3)
    assert read_date("3/4/2030 2:05 PM", day_first=False) == datetime.fromisoformat("2030-03-04 14:05")
    with pytest.raises(BadCell, match="day or the month"):
        read_date("03/04/2030", day_first=None)


@pytest.mark.parametrize("cell", ["4 Mar 2030", "04-mar-30", "4 de marzo de 2030", "March 4, 2030", "47546"])
def test_a_date_may_name_its_month_or_be_a_spreadsheets_count_of_days(cell):
    assert read_date(cell, day_first=None) == date(2030, 3, 4)


WIDE = (
    "Fecha;SKU;Producto;Precio;Stock;Precio mínimo;Aurora;Precio Mega;Mega URL;Casa Sol (CLP);Casa Sol stock\n"
    "2030-03-04;A;Leche Nube 1 L;1.000;0;800;1.000;900;https://mega.example/1;800;agotado\n"
    "2030-03-04;B;Hervidor Bruma;20.000;5;25.000;20.000;#REF!;;25.000;3\n"
)


def rows_of(context, text, **keys):
    site = SiteSettings(price_list="old.csv", role="competitor", **keys)
    found = check_rival_list(context.settings, site, UserFile("old.csv", text.encode(), None), context.clock.now())
    return [(row.rival, row.sku, row.price) for row in found.prices], [str(problem) for problem in found.problems]


def test_a_column_for_each_rival_gives_verdicts_and_our_own_columns_count_for_nothing(workspace):
    context = workspace(FERIA.replace(" }", ', rival_columns = ["Mega", "Casa Sol"] }'))
    context.files.write("catalog.csv", CATALOG.encode())
    assert morning(context, WIDE) == {"A": ("lose", "Mega", 900), "B": ("win", "Casa Sol", 25000)}
    assert 'row 3, column "Precio Mega"' in str(site_statuses(context)[0].detail)
    assert not site_statuses(context)[1].detail


def test_columns_that_may_be_rivals_are_named_and_our_price_is_never_taken_for_theirs(context):
    with pytest.raises(UserError, match=r'rival_columns = \["Mega", "Casa Sol"\]'):
        rows_of(context, WIDE)
    with pytest.raises(UserError, match=r'rival_columns = \["Sol"\]'):
        rows_of(context, "sku,precio,Sol\nA,1000,900\nB,500,agotado\nC,500,-\nD,500,agotado\n")
    with pytest.raises(UserError, match="price"):
        rows_of(context, "sku,our price\nA,1000\n")
    assert rows_of(context, "sku,precio,precio tarjeta,ranking\nA,1000,900,3\n") == ([("", "A", 1000)], [])


def test_a_domain_or_a_sites_name_needs_no_setting(context):
    rows, problems = rows_of(context, "sku,my price,Lila price,mega.cl,aurora.cl,Sol\nA,1000,900,950,1000,990\n")
    assert rows == [("Lila", "A", 900), ("mega.cl", "A", 950)]
    assert ['not read: "Sol"' in problem for problem in problems] == [True]


def test_a_rival_whose_column_is_gone_costs_no_other(context):
    rows, problems = rows_of(context, "sku,Mega\nA,900\n", rival_columns=["Mega", "Sol"])
    assert (rows, '"Sol"' in problems[0]) == ([("Mega", "A", 900)], True)


def test_a_title_that_says_that_a_rivals_prices_are_net_is_not_passed_over(context):
    with pytest.raises(UserError, match="prices_include_vat = false"):
        rows_of(context, "Precios netos\nsku;precio\nA;900\n")


def test_a_row_with_only_a_sale_price_has_that_price(context):
    rows, problems = rows_of(context, "sku;precio;precio oferta\nA;1000;900\nB;;800\nC;;\nD;mil;700\n")

    assert [(sku, price) for _, sku, price in rows] == [("A", 900), ("B", 800)]
    assert len(problems) == 1


def test_a_hidden_sale_price_does_not_override_the_visible_one(context):
    book = openpyxl.Workbook()
    book.active.append(["Producto", "Precio", "Precio oferta"])
    book.active.append(["Hervidor Bruma", 21990, 15990])
    book.active.column_dimensions["C"].hidden = True
    content = BytesIO()
    book.save(content)
    file = UserFile("feria.xlsx", content.getvalue(), None)

    found = check_rival_list(context.settings, context.settings.sites["feria"], file, context.clock.now())

    assert [price.price for price in found.prices] == [21990]
    assert [problem.column for problem in found.problems] == ["Precio oferta"]


def test_a_day_with_two_past_prices_stays_open_for_the_corrected_file(context):
    Market(context).see("lila", "950")
    settings = SiteSettings(price_list="old.csv", role="competitor")
    added = []
    for prices in ([990, 980], [980]):
        rows = "date,competitor,my sku,price\n" + "".join(f"2030-01-02,Lila,A,{price}\n" for price in prices)
        file = UserFile("old.csv", rows.encode(), None)
        found = check_rival_list(context.settings, settings, file, context.clock.now())
        added.append(import_past_prices(context, found).added)
    assert (added, history(context)[0]) == ([0, 1], ("lila", "2030-01-02", "980"))


def test_a_sku_that_is_not_ours_is_named_and_costs_no_other(context):
    assert morning(context, "date,our sku,price\n2030-03-04,A,900\n2030-03-04,ZZ,800\n")["A"] == ("lose", "feria", 900)
    assert 'row 3: our catalogue has no SKU "ZZ"' in str(site_statuses(context)[0].detail)


def test_status_counts_a_files_prices_and_no_pages(context, capsys):
    morning(context, "date,our sku,price\n2030-03-04,A,900\n2030-03-04,B,800\n")
    print_sites(site_statuses(context)[:1], "UTC")
    assert capsys.readouterr().out.splitlines()[-1].split() == ["feria", "done", "file", "2", "2", "2"]
