// A product's price against its rivals'. A line is spells of [first day, last day, price], and today is day 0.
// It breaks where a rival was out of stock, in doubt or not seen.

// Round prices for the vertical axis, from just under the lowest price to just over the highest.
function ticksFor(low, high) {
  const rough = Math.max(high - low, high * 0.08, 3 * 10 ** -decimals) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= rough);
  const ticks = [];
  for (let n = Math.max(0, Math.ceil(low / step - 1.1)); n <= Math.floor(high / step + 1.1); n++) ticks.push(n * step);
  return ticks;
}

const strokeOf = (line) => ({ stroke: line.colour, "stroke-dasharray": line.dashes });

function legendEntry(line, day) {
  const spell = line.spells.find(([from, to]) => from <= day && day <= to);
  const key = svg("svg", { width: 24, height: 4 }, svg("line", { x1: 2, x2: 22, y1: 2, y2: 2, ...strokeOf(line) }));
  return html("span", {}, key, `${line.name} `, html("b", {}, spell ? money(spell[2]) : "–"));
}

// Gives the chart and its legend, which shows the prices of the day under the pointer, or chosen with the keyboard.
function priceChart(lines, width) {
  const spells = lines.flatMap((line) => line.spells);
  const first = Math.min(-6, ...spells.map(([day]) => day));
  const prices = spells.map(([, , price]) => price);
  const ticks = ticksFor(Math.min(...prices), Math.max(...prices));
  const height = 230;
  const top = 10;
  const bottom = 206;
  const left = 12 + 6.5 * money(ticks.at(-1)).length; // room for the longest label
  const dayWidth = (width - left - 6) / (1 - first);
  const x = (day) => left + (day - first + 0.5) * dayWidth;
  const y = (price) => bottom - ((price - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - top);
  const path = (line) =>
    line.spells
      .map(([from, to, price], at) => {
        const joined = at && line.spells[at - 1][1] + 1 === from;
        return `${joined ? "L" : "M"}${x(from - 0.5)},${y(price)}H${x(to + 0.5)}`;
      })
      .join("");

  const labelled = [];
  for (let day = 0; day >= first; day -= Math.ceil(64 / dayWidth)) labelled.push(day);
  const cursor = svg("line", { class: "cursor", y1: top, y2: bottom });
  const chart = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${width} ${height}`,
      tabindex: 0,
      role: "slider", // so that a screen reader says each day's prices
      "aria-label": say("page.history"),
      "aria-describedby": "chart-keys",
      "aria-valuemin": first,
      "aria-valuemax": 0,
    },
    ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: width, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, money(tick)),
    ]),
    labelled.map((day) =>
      svg("text", { x: Math.min(x(day), width - 20), y: height - 6, "text-anchor": "middle" }, dayName(day)),
    ),
    cursor,
    lines.map((line) => svg("path", { d: path(line), class: line.us ? "us" : "rival", ...strokeOf(line) })),
  );

  const legend = html("p", { class: "legend" });
  let shownDay = 0;
  function showDay(day) {
    shownDay = Math.min(0, Math.max(first, day));
    fill(cursor, { x1: x(shownDay), x2: x(shownDay) }, []);
    const entries = [html("span", { class: "soft" }, dayName(shownDay)), ...lines.map((line) => legendEntry(line, shownDay))];
    legend.replaceChildren(...entries);
    fill(chart, { "aria-valuenow": shownDay, "aria-valuetext": entries.map((entry) => entry.textContent).join("; ") }, []);
  }
  chart.onpointermove = chart.onpointerdown = (event) => {
    const box = chart.getBoundingClientRect();
    const across = ((event.clientX - box.left) * width) / box.width;
    showDay(first + Math.floor((across - left) / dayWidth));
  };
  chart.onkeydown = (event) => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -7, PageUp: 7, Home: first, End: -first };
    if (!steps[event.key] || event.altKey || event.metaKey) return; // with those, an arrow is the browser's Back
    event.preventDefault();
    showDay(shownDay + steps[event.key]);
  };
  showDay(0);
  return [chart, legend, html("p", { class: "soft", id: "chart-keys" }, say("page.chart_note"))];
}
