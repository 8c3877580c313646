// The table of products. Only the rows asked for are in the document, so its size does not slow the page.

const FIELDS = "sku product gtin brand category site ours suggested stake topics outcome rivals".split(" ");
const OUTCOME = "verdict best why delivered turned equivalent".split(" ");
const FIRST_ROWS = 20;
const MORE_ROWS = 100;
const form = document.getElementById("filters");
const table = document.getElementById("table");
const count = document.getElementById("count");
const against = document.getElementById("against");
const none = document.getElementById("none");
const more = document.getElementById("more");
const reset = document.getElementById("reset");
const saveWatchlist = document.getElementById("save-watchlist"); // only in a report that is served
const collator = new Intl.Collator(locale, { numeric: true, sensitivity: "base" });
const rows = (await readBlock("rows")).map((values, rank) => {
  const row = { rank };
  FIELDS.forEach((field, at) => (row[field] = values[at]));
  row.rivals = new Map(Object.entries(row.rivals));
  return withOutcome(row, row.outcome);
});
let found = null;

function withOutcome(row, outcome) {
  OUTCOME.forEach((field, at) => (row[field] = outcome[at]));
  row.gap = row.ours && row.best && row.verdict !== "unknown" ? (row.delivered ?? row.ours) / row.best - 1 : null;
  return row;
}

// The products that a rival sells, each with its verdict, price and gap against that rival alone.
function rowsAgainst(rival) {
  return rows
    .filter((row) => row.rivals.has(rival))
    .map((row) => withOutcome({ ...row, site: rival }, row.rivals.get(rival) ?? row.outcome));
}

// Gives a filter its choices, and hides it if there are none.
function fillFilter(name, values) {
  const options = [...new Set(values)].filter(Boolean).sort(collator.compare);
  for (const value of options) form.elements[name].append(new Option(value, value));
  form.elements[name].hidden = !options.length;
}

// What the search looks in. It is worked out when it is first needed.
function searchText(row) {
  const kept = rows[row.rank];
  kept.text ??= foldForSearch([row.product, row.sku, row.brand, row.gtin].join(" · "));
  return kept.text;
}

const foldForSearch = (text) => fold(text).replace(/(?<=\d),(?=\d)/g, ".");

// Gives the test of one typed word. "50ml" finds "50 ml" and not "150 ml", and any part of a SKU finds it.
function searchTerm(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const spaced = literal.replace(/(?<=\d)(?=\p{L})|(?<=\p{L})(?=\d)/gu, "\\s*");
  const isSize = /^[\d.]+\p{L}+$/u.test(word);
  const pattern = new RegExp(isSize ? `(?<!\\d\\.?)${spaced}` : spaced);
  return (row) => pattern.test(searchText(row)) || (isSize && foldForSearch(row.sku).includes(word));
}

function matches(row, wanted, terms) {
  return (
    (!wanted.verdict || row.verdict === wanted.verdict) &&
    (!wanted.topic || row.why === wanted.topic || row.topics.includes(wanted.topic)) &&
    (!wanted.brand || row.brand === wanted.brand) &&
    (!wanted.category || row.category === wanted.category) &&
    terms.every((term) => term(row))
  );
}

// The order is a field's name, with "-" before it to put the largest first. Empty cells always go last.
function sort(order) {
  const descending = order.startsWith("-");
  const field = descending ? order.slice(1) : order;
  const sign = descending ? -1 : 1;
  const compare = field === "product" ? collator.compare : (a, b) => a - b;
  if (field) found.sort((a, b) => (a[field] == null) - (b[field] == null) || sign * compare(a[field], b[field]));
  const direction = descending ? "descending" : "ascending";
  for (const button of table.querySelectorAll("[data-sort]")) {
    button.parentNode.ariaSort = button.dataset.sort === field ? direction : null;
  }
}

const columnName = (name) => say(name === "best" && form.elements.rival.value ? "page.rivals_price" : `column.${name}`);

function tableRow(row) {
  const figure = (name, ...content) => html("td", { class: "figure", "data-label": columnName(name) }, ...content);
  const note = dotted(row.sku, row.brand, row.why && say(`unknown.${row.why}`));
  const turned = row.turned && html("p", { class: "soft warn" }, say("page.turned"));
  const rival = dotted(row.site, row.equivalent && say("evidence.equivalent"));
  const delivered = row.delivered > row.ours && say("page.delivered", { price: money(row.delivered) });
  const element = html(
    "tr",
    {},
    html("td", {}, html("button", { class: "name" }, row.product || row.sku), html("p", { class: "soft" }, note), turned),
    html("td", {}, pill(row.verdict)),
    figure("ours", money(row.ours), delivered && html("p", { class: "soft" }, delivered)),
    figure("best", money(row.best), row.best && html("p", { class: "soft" }, rival)),
    figure("gap", row.gap != null && html("span", { class: row.verdict }, percent(row.gap))),
    figure("suggested", row.suggested && html("b", {}, money(row.suggested))),
    figure("stake", money(row.stake)),
  );
  element.onclick = () => goToProduct(row.sku);
  return element;
}

function showRows(howMany) {
  const body = table.tBodies[0];
  body.append(...found.slice(body.rows.length, body.rows.length + howMany).map(tableRow));
  more.hidden = body.rows.length >= found.length;
}

const chosen = () => Object.fromEntries(new FormData(form));

function refresh() {
  const { order, ...wanted } = chosen();
  const terms = foldForSearch(wanted.search).split(/\s+/).filter(Boolean).map(searchTerm);
  found = (wanted.rival ? rowsAgainst(wanted.rival) : rows).filter((row) => matches(row, wanted, terms));
  against.textContent = wanted.rival ? say("page.against", { site: wanted.rival }) : "";
  table.querySelector("[data-sort=best]").textContent = columnName("best");
  sort(order);
  for (const select of form.querySelectorAll("select")) select.classList.toggle("set", select.value !== "");
  count.textContent = say("page.shown", { shown: number(found.length), total: number(rows.length) });
  reset.hidden = !Object.values(wanted).some(Boolean);
  if (saveWatchlist) offerToSave(wanted);
  none.hidden = found.length > 0;
  table.tBodies[0].replaceChildren();
  showRows(FIRST_ROWS);
}

// Leads to the form of a new watchlist, with the filters that a watchlist can hold.
function offerToSave(wanted) {
  const names = ["brand", "category", "rival"];
  const url = new URL(saveWatchlist.href);
  for (const name of names) url.searchParams.set(name, wanted[name]);
  saveWatchlist.href = url;
  saveWatchlist.hidden = !names.some((name) => wanted[name]);
}

function applyFilters(step) {
  writeAddress(chosen(), step);
  refresh();
}

// Sets the filters and opens the product as the address says.
async function followAddress() {
  const asked = readAddress();
  const before = JSON.stringify(chosen());
  for (const control of form.elements) {
    const value = asked[control.name] ?? "";
    control.value = value;
    if (control.value === value) continue;
    if (control.name === "order") control.value = "";
    else {
      // A choice that this report lacks finds nothing. Ignoring it would pass every product off as fitting.
      control.append(new Option(value, value, false, true));
      control.hidden = false;
    }
  }
  if (!found || JSON.stringify(chosen()) !== before) refresh();
  const row = asked.sku && rows.find(({ sku }) => sku === asked.sku);
  if (row) await openProduct(row);
  else dialog.close();
}

function goToProduct(sku) {
  writeAddress({ ...chosen(), sku }, "product");
  followAddress();
}

// Closing a product undoes the step that opened it. One that came in a link has no such step.
function leaveProduct() {
  if (dialog.open || !readAddress().sku) return;
  if (history.state === "product") history.back();
  else writeAddress(chosen());
}

function filterBy(name, value) {
  form.reset();
  const select = form.elements[name];
  const options = [...select.options].map((option) => option.value);
  const key = (text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
  select.value = options.includes(value) ? value : options.find((option) => key(option) === key(value));
  applyFilters();
  document.getElementById("products").scrollIntoView();
}

// A first click sorts names from A, and figures from the largest. A second click turns the order round.
function sortBy(field) {
  const orders = [field, `-${field}`];
  if (field !== "product") orders.reverse();
  const select = form.elements.order;
  select.value = select.value === orders[0] ? orders[1] : orders[0];
  applyFilters();
}

async function download({ file, name }) {
  const url = URL.createObjectURL(new Blob([await readBlock(`file-${file}`)], { type: "text/csv" }));
  html("a", { href: url, download: name.replace(".", `-${settings.day}.`) }).click();
}

document.addEventListener("click", ({ target }) => {
  const asked = target.closest("button")?.dataset ?? {};
  if (asked.filter) filterBy(asked.filter, asked.value);
  if (asked.sku) goToProduct(asked.sku);
  if (asked.file) download(asked);
  if (asked.sort) sortBy(asked.sort);
});
form.oninput = ({ target }) => applyFilters(target.name === "search" ? "search" : null);
form.onsubmit = (event) => event.preventDefault();
reset.onclick = () => {
  form.reset();
  applyFilters();
};
dialog.onclose = leaveProduct;
window.onpopstate = followAddress;
more.onclick = () => showRows(MORE_ROWS);

fillFilter("rival", rows.flatMap((row) => [...row.rivals.keys()]));
fillFilter("brand", rows.map((row) => row.brand));
fillFilter("category", rows.map((row) => row.category));
await followAddress();
document.getElementById(reset.hidden ? location.hash.slice(1) : "products")?.scrollIntoView();
