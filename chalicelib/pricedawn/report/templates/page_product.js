// One product: its verdict, its history, and the evidence for each rival price.

const dialog = document.getElementById("product");
// Not `onclick`, where a handler that returns false would cancel every link in the dialog.
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

// The chart's lines: ours, and those of the first six rivals that have a history.
function linesOf(evidence) {
  const ours = evidence.ours.map(([firstDay, price], at) => {
    const next = evidence.ours[at + 1];
    const lastDay = next ? next[0] - 1 : 0;
    return [firstDay, lastDay, price];
  });
  const rivals = evidence.quotes.filter((quote) => quote.spells.length).slice(0, 6);
  return [
    ...(ours.length ? [{ name: say("page.us"), colour: "var(--ink)", spells: ours, us: true }] : []),
    ...rivals.flatMap((quote, at) => linesOfRival(quote, `var(--line-${at})`)),
  ];
}

// A rival's price, and dashed under it that of its promotions.
function linesOfRival(quote, colour) {
  const price = { name: quote.site, colour, spells: quote.spells };
  if (!quote.promotionSpells) return [price];
  const name = say("evidence.promotion_line", { site: quote.site });
  return [price, { name, colour, spells: quote.promotionSpells, dashed: true }];
}

function quoteItem(quote) {
  const seller = quote.seller && `${say("column.seller")}: ${quote.seller}`;
  return html(
    "li",
    { class: quote.counts ? "action" : "action aside" },
    html(
      "div",
      {},
      html("p", {}, dotted(
        html("b", {}, quote.site),
        quote.equivalent && html("b", { class: "warn" }, say("evidence.equivalent")),
        link(quote.title || say("column.page"), quote.url),
      )),
      (quote.promotions ?? []).map((line) => html("p", { class: "warn" }, line)),
      quote.sum && html("p", { class: "soft" }, quote.sum),
      html("p", { class: "soft" }, dotted(
        html("span", { class: quote.counts ? "win" : "warn" }, quote.standing),
        say("evidence.seen", { moment: quote.seen }),
        seller,
      )),
      html("p", { class: "soft" }, `${say("evidence.price_from")} ${quote.source}`),
      html("p", { class: "soft" }, dotted(
        `${say("evidence.matched_by")}: ${quote.match}`,
        quote.parts,
        quote.wrong && link(say("evidence.wrong"), quote.wrong),
      )),
    ),
    html(
      "div",
      { class: "figure" },
      html("b", {}, money(quote.price)),
      html("p", { class: "soft" }, quote.asked),
      html("p", { class: "soft" }, quote.ourSize),
      html("p", { class: "soft" }, quote.perUnit),
    ),
  );
}

// An offer of which a person said that it is another product, with the way to take that back.
function rejectedItem(rejected) {
  const undo = rejected.undoUrl
    ? link(say("evidence.undo"), rejected.undoUrl)
    : html("span", {}, `${say("evidence.undo")}: `, html("code", {}, rejected.undoCommand));
  return html(
    "li",
    { class: "aside" },
    html("p", {}, dotted(html("b", {}, rejected.site), link(rejected.title || say("column.page"), rejected.url))),
    html("p", { class: "soft" }, dotted(say("evidence.rejected", { moment: rejected.moment }), undo)),
  );
}

async function openProduct(row) {
  const evidence = (await readBlock(`evidence-${Math.floor(row.rank / settings.block)}`))[row.rank % settings.block];
  const close = html("button", { class: "close", "aria-label": say("page.close") }, "×");
  close.onclick = () => dialog.close();
  const history = html("div", {});
  const ourPage = evidence.url && link(say("evidence.ours"), evidence.url);
  dialog.replaceChildren(
    html(
      "div",
      {},
      close,
      html("h2", { id: "product-title" }, row.product || row.sku),
      html("p", { class: "soft" }, dotted(row.sku, row.brand, row.category, row.gtin, ourPage)),
      html("p", { class: "finding" }, pill(row.verdict), " ", dotted(row.ours && html("b", {}, money(row.ours)), evidence.perUnit, evidence.reason)),
      evidence.advice && html("p", { class: "advice" }, evidence.advice),
      evidence.rule && html("p", { class: "soft" }, evidence.rule),
      evidence.check && html("p", { class: "soft warn reservation" }, evidence.check),
      html("h3", {}, say(evidence.delivered ? "page.history_delivered" : "page.history")),
      history,
      evidence.quotes.length + evidence.rejected.length > 0 && html("h3", {}, say("column.rivals")),
      html("ul", { class: "list" }, evidence.quotes.map(quoteItem), evidence.rejected.map(rejectedItem)),
    ),
  );
  if (!dialog.open) dialog.showModal();
  const lines = linesOf(evidence);
  history.append(...(lines.length ? priceChart(lines, history.clientWidth) : [say("page.no_history")]));
}
