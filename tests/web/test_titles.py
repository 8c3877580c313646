from pricedawn.web.titles import title_pieces


def marked(*args):
    return [piece for piece, differs in title_pieces(*args) if differs]


def test_a_brand_that_the_other_side_gives_apart_is_no_difference():
    assert marked("CASA LILA Bruma 80 ml", "Bruma 50ml", "Casa Lila") == ["80"]
    assert marked("Nevadia Bruma 50 ml", "Bruma 50ml", "Casa Lila") == ["Nevadia"]


def test_nothing_is_marked_against_a_missing_title():
    assert marked("Bruma 80 ml", "", "Casa Lila") == []
