"""`pricedawn match` and `pricedawn model`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, plain, print_records, print_table, say, warn
from pricedawn.cli.target import folder_of, open_context

if TYPE_CHECKING:
    from pricedawn.match.item import Item
    from pricedawn.model.match import Match

commands = typer.Typer()


@commands.command(rich_help_panel="Look inside")
def match(
    call: typer.Context,
    catalog: Annotated[Path, typer.Argument(help='Our table: CSV or xlsx, with "sku" and "title".')],
    offers: Annotated[Path, typer.Argument(help='Their table, with "id" and "title".')],
    as_json: Annotated[bool, typer.Option("--json", help="One match a line, with its components.")] = False,
) -> None:
    """Match two tables of products. Brand, MPN, barcode, description and price help where they are given."""
    from pricedawn.jobs.matching.embeddings import load_model
    from pricedawn.jobs.matching.two_lists import read_items
    from pricedawn.local.files import Folder
    from pricedawn.match.matcher import match_items
    from pricedawn.report.comparison_records import match_record

    ours = read_items(catalog.read_bytes(), str(catalog), "sku")
    theirs = read_items(offers.read_bytes(), str(offers), "id")
    embedder = load_model(Folder(folder_of(call)))
    if not embedder:
        warn("Matching goes on without embeddings, as there is no model yet. `pricedawn model` fetches it.")
    matches = match_items(ours, theirs, embedder=embedder)
    places = {item.key: place for place, item in enumerate(ours)}
    matches.sort(key=lambda found: (places[found.sku], found.kind, -found.score))
    if as_json:
        print_records(match_record(found, None) | {"reasons": found.reasons} for found in matches)
    else:
        _print_matches(matches, ours, theirs)


def _print_matches(matches: Sequence["Match"], ours: Sequence["Item"], theirs: Sequence["Item"]) -> None:
    our_titles = {item.key: item.title for item in ours}
    offers = {item.key: item for item in theirs}
    rows = []
    for found in matches:
        offer = offers[found.offer_id]
        rows.append((our_titles[found.sku], offer.title, found.kind, f"{found.score:.2f}", _explain(found, offer)))
    print_table(["Ours", "Theirs", "Kind", "Score", "Why"], rows)
    matched_skus = {found.sku for found in matches if found.kind == "identical"}
    notices.print(f"{len(matched_skus):,} of {len(ours):,} products have an identical offer.")


def _explain(found: "Match", offer: "Item") -> str:
    """Say what made a pair identical, or what keeps it from being so."""
    if found.reasons:
        why = ", ".join(found.reasons)
    elif found.kind == "similar":
        why = "unsure"
    else:
        why = found.method
    if found.size_ratio and offer.price:
        why += f": {offer.price / found.size_ratio:.2f} at our size"
    return why


@commands.command(rich_help_panel="Get started")
def model(
    call: typer.Context,
    source: Annotated[
        str | None, typer.Argument(help="A name on Hugging Face, or a folder. Without it, the one in the settings.")
    ] = None,
) -> None:
    """Fetch and prepare the embedding model that matching uses. Nothing else ever downloads it."""
    from pricedawn.jobs.context import Files
    from pricedawn.jobs.matching.embeddings import prepare_model
    from pricedawn.local.files import Folder
    from pricedawn.settings.matching import DEFAULT_MODEL
    from pricedawn.settings.parse import SETTINGS_FILE
    from pricedawn.store.file_names import EMBEDDING_MODEL

    folder = folder_of(call)
    configured = DEFAULT_MODEL
    files: Files = Folder(folder)
    if files.modified_at(SETTINGS_FILE):
        context = open_context(call)
        files = context.files
        configured = context.settings.matching.model
    relative_to = Path() if source else folder
    with notices.status(plain(f"Preparing {source or configured}")):
        embedder = prepare_model(files, source or configured, relative_to)
    say(f"{embedder.name} is ready: {len(embedder.pieces):,} word pieces, in {files.locate(EMBEDDING_MODEL)}.")
