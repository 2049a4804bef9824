"use strict";
// Fills the page from its block of data. Names are only ever set as text.

const data = JSON.parse(document.getElementById("data").textContent);
const { summary, layout, frames } = data;
const unit = summary?.units.temperature ?? "";
const fieldLabel = unit ? `${layout.field} (${unit})` : layout.field;
// Another field has units of its own, and a raw stencil counts steps.
const [watts, joules] = layout.field === "temperature" ? ["W", "J"] : ["amount/s", "amount"];
const hasMaterials = layout.material_names.at(-1) !== "";
const seconds = hasMaterials ? "s" : "steps";
const mostLines = 12;

function showNumbers() {
  document.title = document.getElementById("title").textContent = data.title;
  document.getElementById("about").textContent = summary
    ? `${summary.cells.join(" × ")} cells, ${summary.method} method, ${summary.precision} precision, on ${summary.device}: ${summary.status}`
    : "This run did not reach its end.";
  if (!summary) return;
  const numbers = summary.effective ? [] : ["max", "mean", "min"].map((key) => [`${key} ${fieldLabel}`, summary.field[key]]);
  if (summary.steps) numbers.push([`time (${seconds})`, summary.time], ["steps", summary.steps]);
  if (summary.iterations) numbers.push(["iterations", summary.iterations]);
  if (summary.energy) numbers.push(["energy imbalance", Number(summary.energy.imbalance?.toPrecision(2))]);
  numbers.push(["seconds to solve", Number(summary.seconds.solve.toPrecision(3))]);
  for (const [name, value] of numbers) add(add("numbers", "div", name, "number"), "b", shown(value, 6));

  const single = (object, key) => Object.fromEntries(Object.entries(object ?? {}).map(([name, value]) => [name, { [key]: value }]));
  const lengths = Object.entries(summary.correlations ?? {}).map(([name, one]) => [name, one.length]);
  const tables = { axis: summary.effective, phase: single(summary.phase_fractions, "fraction"), probe: single(summary.probes, layout.field),
    region: summary.regions, boundary: summary.boundaries, "correlation length (m)": Object.fromEntries(lengths) };
  const headings = { volume: "volume (m³)", area: "area (m²)", heat_flow: `flow (${watts})`, connected_fraction: "connected" };
  for (const [kind, entries] of Object.entries(tables)) {
    const rows = Object.entries(entries ?? {});
    if (rows.length === 0) continue;
    const table = add(add("tables", "div", "", "scroll"), "table");
    const head = add(table, "tr");
    for (const key of [kind, ...Object.keys(rows[0][1])]) add(head, "th", Object.hasOwn(headings, key) ? headings[key] : key);
    for (const [name, values] of rows) {
      const row = add(table, "tr");
      for (const text of [name, ...Object.values(values).map((value) => shown(value))]) add(row, "td", text);
    }
  }
}

function datasets(lines) {
  return lines.slice(0, mostLines).map(([label, points], i) => ({
    label, data: points.map(([x, y]) => ({ x, y })), borderColor: ownColour(i), backgroundColor: ownColour(i),
    borderWidth: 1.5, pointRadius: points.length < 3 ? 3 : 0, showLine: true }));
}

function addChart(parent, title, xLabel, yLabel, lines, { type = "scatter", labels, y = {} } = {}) {
  const ticks = (scale) => ({ callback: (value) => (scale.type && Math.log10(value) % 1 ? undefined : shown(value, 7)) });
  const axis = (text, scale) => ({ title: { display: Boolean(text), text }, ...scale });
  const more = lines.length > mostLines ? ` (${mostLines} of ${lines.length})` : "";
  return new Chart(add(add(parent, "div", "", "chart"), "canvas"), {
    type,
    data: { labels, datasets: datasets(lines) },
    options: { animation: false, maintainAspectRatio: false, interaction: { mode: "nearest", intersect: false },
      plugins: { title: { display: true, text: title + more }, legend: { display: lines.length > 1, labels: { boxWidth: 12 } } },
      scales: { x: axis(xLabel, labels ? {} : { ticks: ticks({}) }), y: axis(yLabel, { ...y, ticks: ticks(y) }) } },
  });
}

function showHistory() {
  const { header, rows } = data.history;
  const columns = [...header.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map((cell) => cell[2] ?? cell[1].replaceAll('""', '"'));
  const line = (column, label = column) => [label, rows.map((row) => [row[0], row[columns.indexOf(column)]])];
  const ofEach = (owners, ending) =>
    Object.keys(owners ?? {}).filter((name) => columns.includes(name + ending)).map((name) => line(name + ending, name));
  const charts = [
    ["The whole solid", fieldLabel, ["max", "mean", "min"].map((column) => line(column))],
    ["Probes", fieldLabel, ofEach(summary?.probes, "")],
    ["Hottest cell of each region", fieldLabel, ofEach(summary?.regions, ".max")],
    ["Mean on each boundary", fieldLabel, ofEach(summary?.boundaries, ".mean")],
    ["Heat flow into the solid", watts, ofEach(summary?.boundaries, ".heat_flow")],
    ["Melt pool", "m", columns.filter((name) => name.startsWith("melt_pool.")).map((name) => line(name, name.slice(10)))],
    ["Mean step between samples", seconds, [["step", rows.slice(1).map((row, i) => [row[0], (row[0] - rows[i][0]) / (row[1] - rows[i][1])])]], { y: { min: 0 } }],
  ];
  for (const [title, yLabel, lines, options] of rows.length > 1 ? charts : [])
    if (lines.length > 0) addChart("charts", title, `time (${seconds})`, yLabel, lines, options);
}

function showBalance() {
  const bars = (title, yLabel, entries) =>
    addChart("charts", title, "", yLabel, [[yLabel, entries]], { type: "bar", labels: entries.map(([name]) => name) });
  const { energy, residuals } = summary;
  if (energy && summary.method === "steady") {
    const flows = Object.entries(summary.boundaries).map(([name, one]) => [name, one.heat_flow]);
    bars("Energy balance: heat into the solid", watts, [...flows, ["the rest, by difference", -flows.reduce((sum, [, flow]) => sum + flow, 0)]]);
  } else if (energy) {
    bars("Energy balance", joules, Object.entries(energy).filter(([name]) => name !== "imbalance"));
  }
  if (residuals) {
    addChart("charts", "Convergence", "iteration", "relative residual",
      [["residual", residuals.map((residual, i) => [i + 1, residual])]], { y: { type: "logarithmic" } });
  }
}

// Returns a call for each chart that shows it at a time.
function showOutputs() {
  const grouped = (rows, key, point) => {
    const groups = new Map();
    for (const row of rows) (groups.get(key(row)) ?? groups.set(key(row), []).get(key(row))).push(point(row));
    return [...groups];
  };
  return Object.entries(data.tables).flatMap(([file, text]) => {
    const rows = text.trim().split("\n").slice(1).map((row) => row.split(","));
    const title = file.slice(0, -4).replace("_", " ");
    if (file === "hot_spots.csv") {
      addChart("charts", "Hot spots", `time (${seconds})`, fieldLabel, grouped(rows, (row) => `track ${row[2]}`, (row) => [+row[0], +row[6]]));
      return [];
    }
    const isHistogram = file.startsWith("histogram_");
    const chart = addChart("outputs", title, isHistogram ? "value" : "lag (m)", isHistogram ? "cells" : "correlation", []);
    chart.options.plugins.legend.display = !isHistogram;
    return [(time) => {
      const now = rows.filter((row) => row[0] === time);
      const outline = now.filter((row) => Number.isFinite(row[2] - row[1]))
        .flatMap((row) => [[+row[1], 0], [+row[1], +row[3]], [+row[2], +row[3]], [+row[2], 0]]);
      chart.data.datasets = datasets(isHistogram ? [["cells", outline]] : grouped(now, (row) => row[1], (row) => [+row[2], +row[3]]));
      chart.update();
    }];
  });
}

function showSlices(followers) {
  const top = (frame) => frame.lowest + 4094 * frame.step;
  const field = new SliceRow("field", layout);
  const [slider, ownRange] = ["time", "own-range"].map((id) => document.getElementById(id));
  slider.value = slider.max = frames.length - 1;
  document.getElementById("controls").hidden = frames.length < 2;
  slider.oninput = ownRange.oninput = () => {
    const frame = frames[slider.value];
    const covered = ownRange.checked ? [frame] : frames;
    const [lowest, highest] = [Math.min(...covered.map((one) => one.lowest)), Math.max(...covered.map(top))];
    document.getElementById("now").textContent = `t = ${shown(+frame.time, 6)} ${seconds}`;
    drawScale(document.getElementById("scale"), fieldLabel, lowest, highest);
    field.draw((cell) => {
      const level = frame.levels[cell];
      const share = (frame.lowest + (level - 1) * frame.step - lowest) / (highest - lowest) || 0;
      return level > 0 && heatColours[Math.round(255 * share)];
    });
    for (const follow of followers) follow(frame.time);
  };
  if (frames.length > 0) slider.oninput();

  document.getElementById("composition").hidden = !hasMaterials;
  const colours = layout.material_names.map((_, i) => (i > 0 ? ownColour(i - 1) : ""));
  new SliceRow("materials", layout).draw((cell) => colours[layout.materials[cell]]);
  for (const material of [...new Set(layout.materials)].sort((a, b) => a - b)) {
    const item = add("legend", "span");
    add(item, "span", "", "swatch").style.background = colours[material];
    item.append(layout.material_names[material]);
  }
}

showNumbers();
showHistory();
if (summary) showBalance();
showSlices(showOutputs());
document.body.dataset.charts = Object.keys(Chart.instances).length;
