import ast
from pathlib import Path

import pricedawn
from pricedawn.store.tables import all_tables


def tables_in_the_source():
    """The name in each `Table(...)` of every module that imports the store's class."""
    for path in Path(pricedawn.__file__).parent.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if "store.table" not in text or "Table" not in text:
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and ast.unparse(node.func).partition("[")[0].split(".")[-1] == "Table":
                name = node.args[0] if node.args else next(each.value for each in node.keywords if each.arg == "name")
                is_a_view = isinstance(name, ast.Attribute) and name.attr == "name"  # as in Table(OFFERS.name, ...)
                if not is_a_view:
                    yield name.value


def test_every_table_in_the_source_is_found_and_has_a_name_of_its_own():
    names = sorted(table.name for table in all_tables())
    assert "offer" in names
    assert names == sorted(tables_in_the_source())
