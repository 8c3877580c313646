// One product: its verdict, its history, and the evidence for each rival price.

const dialog = document.getElementById("product");
// Not `onclick`, where a handler that returns false would cancel every link in the dialog.
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());

const COLOURS = 6; // --line-0 and so on, in the style sheet
const DASHES = ["none", "9 6", "14 5 3 5", "4 5"]; // one for each round of the colours
const PROMOTION_DASHES = "0.1 5";

// The chart's lines: ours, and one for each rival that has had the same product on sale.
function linesOf(evidence) {
  const ours = evidence.ours.map(([firstDay, price], at) => {
    const next = evidence.ours[at + 1];
    const lastDay = next ? next[0] - 1 : 0;
    return [firstDay, lastDay, price];
  });
  const bySite = new Map();
  for (const [site, spells] of evidence.lines) bySite.set(site, [...(bySite.get(site) ?? []), ...spells]);
  const lines = [
    { name: say("page.us"), colour: "var(--ink)", dashes: "none", spells: cheapestEachDay(ours), us: true },
    ...[...bySite].flatMap(([site, spells], at) => linesOfRival(site, spells, at)),
  ];
  return lines.filter((line) => line.spells.length);
}

// A rival's price, and dotted under it that of its promotions.
function linesOfRival(site, spells, at) {
  const colour = `var(--line-${at % COLOURS})`;
  const dashes = DASHES[Math.floor(at / COLOURS) % DASHES.length];
  const promotions = spells.filter((spell) => spell[3]).map(([from, to, , price]) => [from, to, price]);
  return [
    { name: site, colour, dashes, spells: cheapestEachDay(spells) },
    { name: say("evidence.promotion_line", { site }), colour, dashes: PROMOTION_DASHES, spells: cheapestEachDay(promotions) },
  ];
}

// Makes one line, of the days that the chart shows, from the spells of any number of offers.
function cheapestEachDay(spells) {
  const line = [];
  for (let day = -settings.chartDays; day <= 0; day++) {
    const prices = spells.filter(([from, to]) => from <= day && day <= to).map(([, , price]) => price);
    if (!prices.length) continue;
    const price = Math.min(...prices);
    const last = line.at(-1);
    if (last?.[1] === day - 1 && last[2] === price) last[1] = day;
    else line.push([day, day, price]);
  }
  return line;
}

// Leads to the product on the page of any period. Only a report that is served has a link to that page.
function wholeHistoryLink(sku) {
  const period = document.getElementById("period");
  if (!period) return null;
  const url = new URL(period.href);
  url.searchParams.set("sku", sku);
  return html("p", { class: "reservation" }, html("a", { href: url }, `${say("page.whole_history")} ›`));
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
  const chartBox = html("div", {});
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
      chartBox,
      wholeHistoryLink(row.sku),
      evidence.quotes.length + evidence.rejected.length > 0 && html("h3", {}, say("column.rivals")),
      html("ul", { class: "list" }, evidence.quotes.map(quoteItem), evidence.rejected.map(rejectedItem)),
    ),
  );
  if (!dialog.open) dialog.showModal();
  const lines = linesOf(evidence);
  chartBox.append(...(lines.length ? priceChart(lines, chartBox.clientWidth) : [say("page.no_history")]));
}
