// Answers pairs without loading a page. An answered pair stays where it is, so a second tap never meets another pair.
const DOUBLE_PRESS_MS = 250;
const PAIRS_KEPT_AHEAD = 12;

const queue = document.getElementById("queue");
const ownAnswers = []; // the pairs that the undo key takes back, the latest last
let laterSkus = [];
let current = null;
let unsent = [];
let sending = false;
let loading = false;
let lastPress = { key: "", time: -Infinity };

const allPairs = () => [...queue.querySelectorAll(".candidate")];

function openPairsAfter(pair) {
  const pairs = allPairs();
  return pairs.slice(pairs.indexOf(pair) + 1).filter((other) => !other.dataset.answer);
}

function select(pair, { scroll }) {
  current?.classList.remove("current");
  current = pair ?? null;
  current?.classList.add("current");
  if (current && scroll) {
    current.focus({ preventScroll: true });
    current.scrollIntoView({ block: "center" });
  }
  if (!current || openPairsAfter(current).length < PAIRS_KEPT_AHEAD) loadMore();
}

function moveOn(pair, { scroll }) {
  // With nothing open further down, stay: the keys must not answer a pair that arrives later, unseen.
  select(openPairsAfter(pair)[0] ?? pair, { scroll });
}

function showAnswer(pair, answer) {
  pair.dataset.answer = answer;
  for (const button of pair.querySelectorAll(".yes, .no")) {
    button.disabled = Boolean(answer);
    button.setAttribute("aria-pressed", button.value === answer);
  }
  pair.querySelector(".skip").hidden = Boolean(answer);
  pair.querySelector(".undo").hidden = !answer;
  showCount();
}

function showCount() {
  const answered = allPairs().filter((pair) => pair.dataset.answer).length;
  document.getElementById("left").textContent = queue.dataset.total - answered;
}

function showWarning(pair, text) {
  const notice = pair.querySelector(".notice");
  notice.textContent = text;
  notice.hidden = !text;
}

function showBanner(text, { warning }) {
  document.getElementById("banner").textContent = text;
  document.getElementById("progress").classList.toggle("warning", warning);
}

function forgetOwnAnswer(pair) {
  if (ownAnswers.includes(pair)) ownAnswers.splice(ownAnswers.indexOf(pair), 1);
}

async function post(pair, action) {
  const body = new URLSearchParams(new FormData(pair));
  body.set("do", action);
  body.set("decided_at", pair.dataset.decidedAt ?? "");
  const response = await fetch(pair.action, { method: "POST", body, headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function save(pair, action) {
  let warning = "";
  try {
    const reply = await post(pair, action);
    pair.dataset.stored = reply.answer;
    pair.dataset.decidedAt = reply.decidedAt;
    if (reply.outcome.startsWith("already")) warning = reply.banner;
    showBanner(reply.banner, { warning: Boolean(warning) });
  } catch {
    warning = queue.dataset.notSaved;
    showBanner(warning, { warning: true });
  }
  showWarning(pair, warning);
  if (!warning) return;
  // What was pressed since was meant for our own answer: an undo must not remove someone else's.
  unsent = unsent.filter((press) => press.pair !== pair);
  forgetOwnAnswer(pair);
  showAnswer(pair, pair.dataset.stored ?? "");
}

// One request at a time, so that an undo never overtakes its answer.
async function send(pair, action) {
  unsent.push({ pair, action });
  if (sending) return;
  sending = true;
  while (unsent.length) {
    const press = unsent.shift();
    await save(press.pair, press.action);
  }
  sending = false;
}

function answer(pair, value, { scroll }) {
  if (pair.dataset.answer) return;
  showAnswer(pair, value);
  ownAnswers.push(pair);
  send(pair, value);
  moveOn(pair, { scroll });
}

function undo(pair, { scroll }) {
  if (!pair?.dataset.answer) return;
  forgetOwnAnswer(pair);
  showAnswer(pair, "");
  send(pair, "undo");
  select(pair, { scroll });
}

async function loadMore() {
  if (loading || !laterSkus.length) return;
  loading = true;
  const skus = laterSkus.slice(0, Number(queue.dataset.screenSize));
  const query = new URLSearchParams(skus.map((sku) => ["product", sku]));
  try {
    const response = await fetch(`${queue.dataset.more}&${query}`);
    if (!response.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    queue.append(...page.querySelectorAll(".product"));
    laterSkus = laterSkus.slice(skus.length);
  } catch {
    return; // the next answer tries again
  } finally {
    loading = false;
  }
  if (openPairsAfter(current).length < PAIRS_KEPT_AHEAD) loadMore();
}

function isDoublePress(event) {
  const double = event.key === lastPress.key && event.timeStamp - lastPress.time < DOUBLE_PRESS_MS;
  if (!double) lastPress = { key: event.key, time: event.timeStamp };
  return double || event.repeat;
}

function isOnScreen(pair) {
  const box = pair.getBoundingClientRect();
  return box.bottom > 0 && box.top < document.getElementById("progress").getBoundingClientRect().top;
}

function answerByKey(value) {
  if (current.dataset.answer) moveOn(current, { scroll: true });
  else if (isOnScreen(current)) answer(current, value, { scroll: true });
  else select(current, { scroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toUpperCase();
  const { keySame, keyDifferent, keyUndo } = queue.dataset;
  if (![keySame, keyDifferent, keyUndo, "ARROWDOWN", "ARROWUP"].includes(key)) return;
  event.preventDefault();
  const pairs = allPairs();
  if (key === "ARROWDOWN") moveOn(current, { scroll: true });
  else if (key === "ARROWUP") select(pairs[pairs.indexOf(current) - 1] ?? current, { scroll: true });
  else if (isDoublePress(event)) return;
  else if (key === keyUndo) undo(ownAnswers.at(-1), { scroll: true });
  else answerByKey(key === keySame ? "same" : "different");
}

function onSubmit(event) {
  event.preventDefault();
  const action = event.submitter.value;
  if (action === "undo") undo(event.target, { scroll: false });
  else answer(event.target, action, { scroll: false });
}

function onClick(event) {
  if (!event.target.matches(".skip")) return;
  event.preventDefault();
  moveOn(event.target.closest(".candidate"), { scroll: false });
}

function onFocus(event) {
  const pair = event.target.closest(".candidate");
  if (pair && pair !== current) select(pair, { scroll: false });
}

function onScroll() {
  if (queue.getBoundingClientRect().bottom < 2 * innerHeight) loadMore();
}

if (queue) {
  laterSkus = JSON.parse(queue.dataset.later);
  document.body.classList.add("scripted");
  document.getElementById("progress").hidden = false;
  document.getElementById("next-screen")?.remove();
  document.addEventListener("keydown", onKey);
  queue.addEventListener("submit", onSubmit);
  queue.addEventListener("click", onClick);
  queue.addEventListener("focusin", onFocus);
  addEventListener("scroll", onScroll, { passive: true });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
  showCount();
  select(allPairs()[0], { scroll: false });
}
