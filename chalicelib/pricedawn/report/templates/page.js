// The table of products. Only the rows asked for are in the document, so its size does not slow the page.

const FIELDS = "sku product gtin verdict brand category site ours best suggested stake topics why rivals delivered".split(" ");
const FIRST_ROWS = 20;
const MORE_ROWS = 100;
const form = document.getElementById("filters");
const table = document.getElementById("table");
const count = document.getElementById("count");
const none = document.getElementById("none");
const more = document.getElementById("more");
const reset = document.getElementById("reset");
const collator = new Intl.Collator(locale, { numeric: true, sensitivity: "base" });
const rows = (await readBlock("rows")).map((values, rank) => {
  const row = { rank };
  FIELDS.forEach((field, at) => (row[field] = values[at]));
  row.gap = row.ours && row.best && row.verdict !== "unknown" ? (row.delivered ?? row.ours) / row.best - 1 : null;
  return row;
});
let found = rows;

// Gives a filter its choices, and hides it if there are none.
function fillFilter(name, values) {
  const options = [...new Set(values)].filter(Boolean).sort(collator.compare);
  for (const value of options) form.elements[name].append(new Option(value, value));
  form.elements[name].hidden = !options.length;
}

// What the search looks in. It is worked out when it is first needed.
function searchText(row) {
  row.text ??= fold([row.product, row.sku, row.brand, row.gtin].join(" "));
  return row.text;
}

function matches(row, wanted, terms) {
  return (
    (!wanted.verdict || row.verdict === wanted.verdict) &&
    (!wanted.topic || row.why === wanted.topic || row.topics.includes(wanted.topic)) &&
    (!wanted.rival || row.rivals.includes(wanted.rival)) &&
    (!wanted.brand || row.brand === wanted.brand) &&
    (!wanted.category || row.category === wanted.category) &&
    terms.every((term) => searchText(row).includes(term))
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

function tableRow(row) {
  const figure = (name, ...content) => html("td", { class: "figure", "data-label": say(`column.${name}`) }, ...content);
  const note = dotted(row.sku, row.brand, row.why && say(`unknown.${row.why}`));
  const turned = row.topics.includes("turned") && html("p", { class: "soft warn" }, say("page.turned"));
  const rival = dotted(row.site, row.topics.includes("equivalent") && say("evidence.equivalent"));
  const delivered = row.delivered > row.ours && say("page.delivered", { price: money(row.delivered) });
  const element = html(
    "tr",
    {},
    html("td", {}, html("button", { class: "name" }, row.product || row.sku), html("p", { class: "soft" }, note), turned),
    html("td", {}, pill(row.verdict)),
    figure("ours", money(row.ours), delivered && html("p", { class: "soft" }, delivered)),
    figure("best", money(row.best), row.site && html("p", { class: "soft" }, rival)),
    figure("gap", row.gap != null && html("span", { class: row.verdict }, percent(row.gap))),
    figure("suggested", row.suggested && html("b", {}, money(row.suggested))),
    figure("stake", money(row.stake)),
  );
  element.onclick = () => openProduct(row);
  return element;
}

function showRows(howMany) {
  const body = table.tBodies[0];
  body.append(...found.slice(body.rows.length, body.rows.length + howMany).map(tableRow));
  more.hidden = body.rows.length >= found.length;
}

function refresh() {
  const { order, ...wanted } = Object.fromEntries(new FormData(form));
  const terms = fold(wanted.search).split(/\s+/).filter(Boolean);
  found = rows.filter((row) => matches(row, wanted, terms));
  sort(order);
  for (const select of form.querySelectorAll("select")) select.classList.toggle("set", select.value !== "");
  count.textContent = say("page.shown", { shown: number(found.length), total: number(rows.length) });
  reset.hidden = !Object.values(wanted).some(Boolean);
  none.hidden = found.length > 0;
  table.tBodies[0].replaceChildren();
  showRows(FIRST_ROWS);
}

function filterBy(name, value) {
  form.reset();
  const select = form.elements[name];
  const options = [...select.options].map((option) => option.value);
  const key = (text) => fold(text).replace(/[^\p{L}\p{N}]/gu, "");
  select.value = options.includes(value) ? value : options.find((option) => key(option) === key(value));
  refresh();
  document.getElementById("products").scrollIntoView();
}

// A first click sorts names from A, and figures from the largest. A second click turns the order round.
function sortBy(field) {
  const orders = [field, `-${field}`];
  if (field !== "product") orders.reverse();
  const select = form.elements.order;
  select.value = select.value === orders[0] ? orders[1] : orders[0];
  refresh();
}

async function download({ file, name }) {
  const url = URL.createObjectURL(new Blob([await readBlock(`file-${file}`)], { type: "text/csv" }));
  html("a", { href: url, download: name.replace(".", `-${settings.day}.`) }).click();
}

document.addEventListener("click", ({ target }) => {
  const asked = target.closest("button")?.dataset ?? {};
  if (asked.filter) filterBy(asked.filter, asked.value);
  if (asked.sku) openProduct(rows.find((row) => row.sku === asked.sku));
  if (asked.file) download(asked);
  if (asked.sort) sortBy(asked.sort);
});
form.oninput = refresh;
form.onsubmit = (event) => event.preventDefault();
reset.onclick = () => {
  form.reset();
  refresh();
};
more.onclick = () => showRows(MORE_ROWS);

fillFilter("rival", rows.flatMap((row) => row.rivals));
fillFilter("brand", rows.map((row) => row.brand));
fillFilter("category", rows.map((row) => row.category));
refresh();
