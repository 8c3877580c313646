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

// Gives the chart and its legend, which shows the prices of the day under the pointer.
function priceChart(lines, width) {
  const spells = lines.flatMap((line) => line.spells);
  const first = Math.max(-settings.trailDays, Math.min(-6, ...spells.map(([day]) => day)));
  const prices = spells.map(([, , price]) => price);
  const ticks = ticksFor(Math.min(...prices), Math.max(...prices));
  const height = 230;
  const top = 10;
  const bottom = 206;
  const left = 12 + 6.5 * money(ticks.at(-1)).length; // room for the longest label
  const dayWidth = (width - left - 6) / (1 - first);
  const x = (day) => left + (Math.max(day, first - 0.5) - first + 0.5) * dayWidth;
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
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": say("page.history") },
    ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: width, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, money(tick)),
    ]),
    labelled.map((day) =>
      svg("text", { x: Math.min(x(day), width - 20), y: height - 6, "text-anchor": "middle" }, dayName(day)),
    ),
    cursor,
    lines.map((line) => svg("path", { d: path(line), stroke: line.colour, class: line.us ? "us" : "rival", "stroke-dasharray": line.dashed ? "2 5" : "none" })),
  );

  const legend = html("p", { class: "legend" });
  function showDay(day) {
    fill(cursor, { x1: x(day), x2: x(day) }, []);
    legend.replaceChildren(
      html("span", { class: "soft" }, dayName(day)),
      ...lines.map((line) => {
        const spell = line.spells.find(([from, to]) => from <= day && day <= to);
        const key = html("i", { style: line.dashed ? `border-top:3px dotted ${line.colour};height:0` : `background:${line.colour}` });
        return html("span", {}, key, `${line.name} `, html("b", {}, spell ? money(spell[2]) : "–"));
      }),
    );
  }
  chart.onpointermove = chart.onpointerdown = (event) => {
    const box = chart.getBoundingClientRect();
    const across = ((event.clientX - box.left) * width) / box.width;
    showDay(Math.min(0, Math.max(first, first + Math.floor((across - left) / dayWidth))));
  };
  showDay(0);
  return [chart, legend];
}
