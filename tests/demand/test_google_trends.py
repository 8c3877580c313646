from datetime import date

import pytest

from pricedawn.demand.google_trends import read_google_trends
from pricedawn.formats.table.reading import read_rows
from pricedawn.language.errors import UserError

SAVED = date(2030, 3, 4)
WEEKS = "2030-01-27,100,1,0\n2030-02-03,<1,30,0\n2030-02-10,5,30,0\n2030-02-17,5,30,0\n2030-02-24,5,30,0\n"


def read(text, file="trends.csv"):
    return read_google_trends([(row.number, row.cells) for row in read_rows(text.encode(), file)], file, SAVED)


def lists_of(*args):
    return [trends.keywords for trends in read(*args).lists]


@pytest.mark.parametrize(
    "header",
    [
        "Categoría: Todas las categorías\n\nSemana,luna: (Chile),bruma: (Chile),faro: (Chile)\n",
        "Category: All categories\n\nWeek,luna: (Chile),bruma: (Chile),faro: (Chile)\n",
        '"Time","luna","bruma","faro"\n',
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_terms_are_ranked_by_their_recent_interest(header, separator):
    assert lists_of((header + WEEKS).replace(",", separator)) == [("bruma", "luna")]


@pytest.mark.parametrize(
    "days", [("2029-02-01", "2029-02-08"), ("1/2/29", "8/2/29"), ("2/1/2029", "2/8/2029"), ("47150", "47157")]
)
def test_a_timeline_is_as_old_as_its_data_however_its_dates_are_written(days):
    assert read("Week,luna\n{},5\n{},6\n".format(*days)).day == date(2029, 2, 15)


@pytest.mark.parametrize(
    "text",
    [
        "luna,Week,bruma,note\n-,,-,\n5,2030-02-24,3.0E+01,checked\n5,Total,30,\n",
        "increase percent,query,search interest\n90%,luna,5\n95%,bruma,30\n,Total,35\n",
    ],
)
def test_moved_columns_totals_and_notes_change_nothing(text):
    assert lists_of(text) == [("bruma", "luna")]


@pytest.mark.parametrize("breakout", ["Breakout", "Aumento puntual"])
def test_related_queries_are_a_top_list_and_a_rising_one(breakout):
    text = (
        'Category: All categories\n"perfume: (3/4/29 - 3/4/30, Chile)"\n\nTOP\nbruma,100\ntop,40\n\n'
        f'RISING\nsol,+250%\nfaro,{breakout}\nluna,"+1,250%"\nmar,+1.100 %\n'
    )
    assert lists_of(text) == [("bruma", "top"), ("faro", "luna", "mar", "sol")]


@pytest.mark.parametrize(
    ("file", "order"),
    [("searched_with_top-queries.csv", ("bruma", "faro")), ("searched_with_rising.csv", ("faro", "bruma"))],
)
def test_the_newer_lists_are_ranked_by_what_their_name_says(file, order):
    assert lists_of('"query","search interest","increase percent"\n"bruma",100,"10%"\n"faro",4,"90%"\n', file) == [
        order
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Category: All\n\nRegion,luna: (2030)\nMaule,100\n", "no Google Trends table"),
        ("", "no Google Trends table"),
        ("TOP\nbruma,lots\n", 'row 2: "lots"'),
        ("Week,luna\nsoon,5\n", 'row 2: "soon" is no date'),
        ("Week,luna\n", "no search"),
    ],
)
def test_another_kind_of_file_is_explained(text, cause):
    with pytest.raises(UserError, match=cause):
        read(text)
