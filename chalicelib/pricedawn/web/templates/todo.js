// The page works without this. It ticks rows for the reader, and counts them on the buttons.
"use strict";
const form = document.querySelector("form.rows");
const ticks = [...form.querySelectorAll("[name=row]")];
const tickAll = form.querySelector("#tick-all");

function showCount() {
  const count = ticks.filter((tick) => tick.checked).length;
  for (const button of form.querySelectorAll(".bar button")) button.disabled = count === 0;
  for (const place of form.querySelectorAll(".count")) place.textContent = count ? ` (${count})` : "";
  if (tickAll) tickAll.checked = count === ticks.length;
}

form.addEventListener("input", ({ target }) => {
  if (target === tickAll) {
    for (const tick of ticks) tick.checked = tickAll.checked;
  } else if (target.name.startsWith("price-")) {
    const row = target.closest(".suggestion");
    row.querySelector("[name=row]").checked = true;
    // The change and the margin are those of the figure that the page came with.
    const effect = row.querySelector(".effect");
    if (effect) effect.style.visibility = target.value === target.defaultValue ? "" : "hidden";
  }
  showCount();
});

if (tickAll) tickAll.closest("label").hidden = false;
// The browser puts ticks back after the script has run, when the reader returns to the page.
addEventListener("pageshow", showCount);
showCount();
