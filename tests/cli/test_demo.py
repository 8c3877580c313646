from pricedawn.model.opportunity import OpportunityKind
from tests.support.command import pricedawn_command, records


def test_the_demo_runs_two_weeks_of_the_real_pipeline(tmp_path):
    done = pricedawn_command("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "pricedawn-demo"

    def table(name):
        return records("-C", folder, "export", name, "--format", "jsonl")

    assert list(folder.glob("reports/*/report.html"))
    [alert] = folder.glob("reports/*/alerts/hair-*.eml")
    assert alert.name in done.stdout
    comparison = table("comparison")
    assert {row["verdict"] for row in comparison} == {"win", "tie", "lose", "unknown"}
    assert {"json_ld", "microdata", "open_graph", "api"} <= {offer["price_source"] for offer in table("offers")}
    assert len({point["date"] for point in table("prices")}) == 14
    assert len({row["date"] for row in table("history") if row["verdict"]}) == 14
    changes = {(change["kind"], bool(change["site"])) for change in table("changes")}
    assert changes >= {("cut", False), ("cut", True), ("sale_ended", True), ("back_in_stock", True)}
    promotions = {
        (other["kind"], other["min_quantity"]) for offer in table("offers") for other in offer["other_prices"]
    }
    assert promotions == {("quantity", 2), ("card", 1)}
    assert {row["turned_by"] for row in comparison} >= {"lila", "faro"}
    assert any("shipping = " in row["reason"] for row in comparison)
    found = table("opportunities")
    assert {row["kind"] for row in found} == set(OpportunityKind)
    assert any(row["winning_price"] for row in found)
    assert {(row["supplier"], row["units_per_case"]) for row in found if row["margin"]} == {
        ("andes", 1),
        ("pacifico", 12),
    }
    assert list(folder.glob("reports/*/opportunities.eml"))
    options = table("suppliers")
    assert {(row["supplier"], row["is_current"]) for row in options if row["sku"] == "AU-009"} == {
        ("andes", True),
        ("pacifico", False),
    }
    assert all(any(row[term] for row in options) for term in ("discount", "volume_from", "lead_days"))
    assert any(";" in (row["cost_history"] or "") for row in options)
    losses = table("renegotiation")
    assert {row["supplier"] for row in losses if row["wanted_price"]} == {"andes", "pacifico"}
    assert any(row["already_at_cost"] for row in losses)
    sheets = tmp_path / "to send"
    assert pricedawn_command("-C", folder, "export", "draft-orders", "--workbooks", sheets).returncode == 0
    assert {file.name.split("-")[1] for file in sheets.iterdir()} == {"andes", "pacifico"}
    assert {site["state"] for site in records("-C", folder, "status", "--json")} == {
        "done",
        "rate_limited",
        "forbidden",
    }


def test_the_demo_never_replaces_a_folder_that_is_not_its_own(tmp_path):
    mine = tmp_path / "pricedawn-demo" / "notes.txt"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert "not the demo's own" in pricedawn_command("demo", cwd=tmp_path).stderr
    assert mine.read_text() == "mine"
