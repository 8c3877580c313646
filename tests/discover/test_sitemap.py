import gzip
import io
from contextlib import suppress
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pricedawn.discover import sitemap_text
from pricedawn.discover.choice import sitemap_rank
from pricedawn.discover.sitemap import NotASitemap, Sitemap
from pricedawn.discover.tags import tags

SHOP = "https://shop.example"
A = f"<url><loc>{SHOP}/a</loc></url>"


def read(content):
    sitemap = Sitemap(io.BytesIO(content if isinstance(content, bytes) else content.encode()), f"{SHOP}/map.xml")
    return list(sitemap), sitemap.whole


def paths(content):
    return [entry.url.removeprefix(SHOP) for entry in read(content)[0]]


@pytest.mark.parametrize(
    "content",
    [
        f"<urlset>{A}</urlset>",
        f'\ufeff\n<!-- <url><loc>{SHOP}/no</loc></url> --><?xml version="1.0"?><urlset xmlns="urn:odd">{A}</urlset>',
        f"<br /><b>Warning</b>: on line 3<br /><urlset>{A}</urlset>",
        f"<s:urlset><s:url><s:loc>\n  {SHOP}/a\n</s:loc></s:url></s:urlset>",
        f"<urlset><url><loc><![CDATA[{SHOP}/a]]></loc></url></urlset>",
        "<urlset><url><loc>/a#top</loc></url><url><loc>javascript:x</loc></url><url><loc/></url></urlset>",
        f"<urlset><url><image:image><image:loc>{SHOP}/i</image:loc></image:image><loc>{SHOP}/a</loc>"
        f'<xhtml:link rel="alternate" href="{SHOP}/en"/></url></urlset>',
        f"<rss><channel><link>{SHOP}/</link><item><title>A</title><link>{SHOP}/a</link></item></channel></rss>",
        f'<feed><link href="{SHOP}/"/><entry><link rel="edit" href="{SHOP}/e"/><link href="{SHOP}/a"/></entry></feed>',
        f"\ufeff{SHOP}/a\r\n\r\nnot an address\r\n",
        gzip.compress(f"<urlset>{A}</urlset>".encode(), mtime=0),
        gzip.compress(f"{SHOP}/a".encode(), mtime=0),
        f"<urlset>{A}</urlset>".encode("utf-16"),
    ],
)
def test_every_form_gives_its_one_page(content):
    assert (paths(content), read(content)[1]) == (["/a"], True)


def test_an_index_names_sitemaps_with_or_without_loc():
    index = (
        f"<sitemapindex><sitemap><loc>{SHOP}/a?x=1&amp;y=2</loc></sitemap><sitemap>{SHOP}/b</sitemap></sitemapindex>"
    )
    assert paths(index) == ["/a?x=1&y=2", "/b"]
    assert all(entry.is_sitemap for entry in read(index)[0])


def test_a_stray_ampersand_an_open_record_and_an_old_encoding_lose_nothing():
    xml = f'<?xml version="1.0" encoding="ISO-8859-1"?><urlset><url><loc>{SHOP}/ñ?a=1&copy=2</loc>{A}</urlset>'
    assert paths(xml.encode("latin-1")) == ["/%C3%B1?a=1&copy=2", "/a"]


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0"?>', '<?xml version="1.0" encoding="cp1252"?>'])
def test_a_windows_1252_sitemap_keeps_its_letters_however_late_they_come(declaration):
    xml = f"{declaration}<urlset>{' ' * 300_000}<url><loc>{SHOP}/piña</loc></url></urlset>"
    assert paths(xml.encode("cp1252")) == ["/pi%C3%B1a"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (f"<urlset>{A}".encode(), "sitemap.broke_off"),
        (gzip.compress(f"<urlset>{A * 50}</urlset>".encode(), mtime=0)[:-20], "sitemap.broke_off"),
        (f"<urlset>{A * 10_000}</urlset>".encode(), "sitemap.too_large"),
    ],
    ids=["cut XML", "cut gzip", "large"],
)
def test_a_sitemap_that_is_not_whole_says_why(content, code, monkeypatch):
    monkeypatch.setattr(sitemap_text, "MAX_UNPACKED_BYTES", 200_000)
    sitemap = Sitemap(io.BytesIO(content), f"{SHOP}/map.xml")
    list(sitemap)
    assert sitemap.problem.code == code


@pytest.mark.parametrize(
    "text", ["2030-03-04T00:00:00Z", "2030-03-03T21:00-03:00", "2030-03-04", "Mon, 04 Mar 2030 00:00:00 GMT"]
)
def test_lastmod_in_any_form_is_one_instant(text):
    (entry,), _ = read(f"<urlset><url><loc>/a</loc><lastmod>{text}</lastmod></url></urlset>")
    assert entry.lastmod == datetime(2030, 3, 4, tzinfo=UTC)


def test_a_file_that_breaks_off_keeps_its_whole_entries_and_says_so():
    xml = f"<urlset>{A}<url><loc>{SHOP}/half-an-addr"
    for content in (xml, gzip.compress(xml.encode())[:-6]):
        assert (paths(content), read(content)[1]) == (["/a"], False)


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("secret")
    dtd = f'<!DOCTYPE urlset [<!ENTITY a "boom"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "file://{tmp_path}/secret">]>'
    assert paths(f"{dtd}<urlset><url><loc>{SHOP}/&b;&c;</loc></url></urlset>") == ["/&b;&c;"]


def test_a_gzip_bomb_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(sitemap_text, "MAX_UNPACKED_BYTES", 500_000)
    entries, whole = read(gzip.compress(f"<urlset>{A}{'<x/>' * 500_000}{A}</urlset>".encode()))
    assert (len(entries), whole) == (1, False)


@pytest.mark.parametrize("content", ["", "Not found", f"<html><body><feed>{A}</body></html>", '{"error": 1}'])
def test_what_is_no_sitemap_is_not_taken_for_an_empty_one(content):
    with pytest.raises(NotASitemap):
        read(content)


def test_an_encoding_that_browsers_refuse_is_no_sitemap():
    with pytest.raises(NotASitemap):
        read(f'<?xml version="1.0" encoding="iso-2022-kr"?><urlset>{A}</urlset>')


def test_product_sitemaps_rank_first():
    names = ["sitemap_products_1.xml?from=1", "sitemap-2.xml?page=2", "product_cat-sitemap.xml", "sitemap_blogs_1.xml"]
    assert [sitemap_rank(f"https://products.example/{name}") for name in names] == [0, 1, 2, 2]


@given(st.lists(st.text("abz09-&=?/", max_size=20).map("/p{}".format), min_size=1), st.booleans())
def test_what_is_listed_is_what_is_read(listed, packed):
    xml = f"<urlset>{''.join(f'<url><loc>{escape(SHOP + path)}</loc></url>' for path in listed)}</urlset>".encode()
    assert paths(gzip.compress(xml) if packed else xml) == listed


@given(st.integers(1, 40))
def test_chunk_boundaries_change_nothing(size):
    xml = f"<urlset><!-- <url> --><url><loc><![CDATA[{SHOP}/a?b&c<]]></loc></url>{A}</urlset>"
    assert list(tags(xml[start : start + size] for start in range(0, len(xml), size))) == list(tags([xml]))


PIECES = [
    "<urlset>",
    "<url>",
    "<loc>",
    "</loc>",
    "</url>",
    "<!--",
    "<![CDATA[",
    "]]>",
    "&#xD800;",
    "http://",
    "[",
    "a",
    "%",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_junk_gives_web_addresses_or_nothing(junk):
    with suppress(NotASitemap):
        assert all(entry.url.startswith("http") and entry.url.isascii() for entry in read(junk)[0])


@pytest.mark.parametrize(
    ("spelled", "path"),
    [
        ("/caf&eacute;", "/caf%C3%A9"),
        ("/caf&amp;eacute;", "/caf%C3%A9"),
        ("<![CDATA[/a?b=1&amp;c=2]]>", "/a?b=1&c=2"),
        ("/a?b=1&amp;amp;c=2", "/a?b=1&c=2"),
        ("/a?b=1&amp;copy=2", "/a?b=1&copy=2"),
    ],
)
def test_html_entities_in_an_address_are_decoded(spelled, path):
    assert paths(f"<urlset><url><loc>{spelled}</loc></url></urlset>") == [path]
