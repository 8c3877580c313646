// The page's data, and text in the reader's locale. Data only ever becomes a text node.

// Reads one of the blocks that page.py wrote, plain or compressed.
async function readBlock(name) {
  const block = document.getElementById(`data-${name}`);
  if (block.type === "application/json") return JSON.parse(block.textContent);
  const binary = atob(block.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const settings = await readBlock("settings");
const { locale, aroundMoney, decimals } = settings;
const formatter = (options) => {
  const format = new Intl.NumberFormat(locale, { useGrouping: "always", ...options });
  return (value) => (value == null ? "" : format.format(value));
};
const digits = formatter({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
const money = (amount) => (amount == null ? "" : aroundMoney.join(digits(amount)));
const number = formatter({});
const percent = formatter({ style: "percent", maximumFractionDigits: 1, signDisplay: "exceptZero" });
const days = new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", timeZone: "UTC" });
const MILLISECONDS_A_DAY = 86_400_000;
const dayName = (offset) => days.format(Date.parse(settings.day) + offset * MILLISECONDS_A_DAY);
const say = (key, values = {}) => settings.texts[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const link = (text, url) => (url ? html("a", { href: url, target: "_blank", rel: "noreferrer" }, text) : text);
// Puts a dot between the parts that are not empty.
const dotted = (...parts) => parts.filter(Boolean).flatMap((part, at) => (at ? [" · ", part] : [part]));
const pill = (verdict) => html("span", { class: `pill ${verdict}` }, say(`verdict.${verdict}`));
