"use strict";
// Draws the slices and their colour scale.

function add(parent, tag, text = "", className = "") {
  const child = document.createElement(tag);
  child.textContent = text;
  child.className = className;
  return (typeof parent === "string" ? document.getElementById(parent) : parent).appendChild(child);
}

function shown(value, digits = 5) {
  if (!Number.isFinite(value)) return "none";
  const rounded = Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(Math.log10(Math.abs(rounded)) - 2) > 5 ? rounded.toExponential() : String(rounded);
}

// From Oklab, in which equal steps look equal, to sRGB.
function fromOklch(lightness, chroma, degrees) {
  const a = chroma * Math.cos((degrees * Math.PI) / 180);
  const b = chroma * Math.sin((degrees * Math.PI) / 180);
  const cones = [[0.3963377774, 0.2158037573], [-0.1055613458, -0.0638541728], [-0.0894841775, -1.291485548]]
    .map(([byA, byB]) => (lightness + byA * a + byB * b) ** 3);
  const rgb = [[4.0767416621, -3.3077115913, 0.2309699292], [-1.2684380046, 2.6097574011, -0.3413193965],
    [-0.0041960863, -0.7034186147, 1.707614701]].map((weights) => {
    const linear = Math.min(Math.max(weights.reduce((sum, weight, i) => sum + weight * cones[i], 0), 0), 1);
    return Math.round(255 * (linear < 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055));
  });
  return `rgb(${rgb})`;
}

// The lightness rises evenly from dark blue to pale yellow.
const heatColours = Array.from({ length: 256 }, (_, i) =>
  fromOklch(0.22 + (0.74 * i) / 255, 0.09 + 0.09 * Math.sin((Math.PI * i) / 255), 275 + (185 * i) / 255));
const ownColour = (index) => fromOklch(index % 2 ? 0.7 : 0.55, 0.13, 250 + 137.5 * index);

class SliceRow {
  constructor(parent, layout) {
    const extent = (axis) => layout.edges[axis].at(-1) - layout.edges[axis][0];
    const largest = Math.max(extent(0), extent(1), extent(2));
    const [unit, size] = [["m", 1], ["mm", 1e-3], ["µm", 1e-6], ["nm", 1e-9]].find(([, one]) => largest >= 2 * one) ?? ["m", 1];
    const span = (axis) =>
      `${"xyz"[axis]} ${shown(layout.edges[axis][0] / size, 4)} to ${shown(layout.edges[axis].at(-1) / size, 4)}`;
    let first = 0;
    this.panels = [[1, 2], [0, 2], [0, 1]].flatMap(([fast, slow], across) => {
      const [columns, rows] = [layout.edges[fast], layout.edges[slow]];
      const start = first;
      first += (columns.length - 1) * (rows.length - 1);
      // A plane across a grid's only long axis says nothing, and a flat grid needs only its plane.
      const longAxes = layout.edges.filter((edges) => edges.length > 2).length;
      const longHere = (columns.length > 2) + (rows.length > 2);
      if (longHere < Math.min(longAxes, 2)) return [];
      const figure = add(parent, "figure");
      const canvas = add(figure, "canvas");
      const pixels = (axis) => Math.round((370 * extent(axis)) / Math.max(extent(fast), extent(slow)));
      [canvas.width, canvas.height] = [fast, slow].map((axis) => Math.max(pixels(axis), 70));
      const stretched = Math.min(pixels(fast), pixels(slow)) < 70 ? "; not to scale" : "";
      add(figure, "figcaption",
        `${"xyz"[across]} = ${shown(layout.through[across] / size, 4)} ${unit}: ${span(fast)} across, ${span(slow)} up${stretched}`);
      const toPixels = (edges, length) =>
        edges.map((edge) => Math.round((length * (edge - edges[0])) / (edges.at(-1) - edges[0])));
      return [{ canvas, start, xs: toPixels(columns, canvas.width), ys: toPixels(rows, canvas.height) }];
    });
  }

  // `colourOf(cell)` gives nothing for a void.
  draw(colourOf) {
    for (const { canvas, start, xs, ys } of this.panels) {
      const pen = canvas.getContext("2d");
      pen.clearRect(0, 0, canvas.width, canvas.height);
      for (let row = 0, cell = start; row + 1 < ys.length; ++row) {
        for (let column = 0; column + 1 < xs.length; ++column) {
          const colour = colourOf(cell++);
          if (!colour) continue;
          pen.fillStyle = colour;
          pen.fillRect(xs[column], canvas.height - ys[row + 1], xs[column + 1] - xs[column], ys[row + 1] - ys[row]);
        }
      }
    }
  }
}

function drawScale(canvas, label, lowest, highest) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  heatColours.forEach((colour, i) => {
    pen.fillStyle = colour;
    pen.fillRect(2 * i + 40, 20, 2, 16);
  });
  pen.fillStyle = "#1c2330";
  pen.font = "13px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.fillText(label, 296, 13);
  const digits = Math.min(3 + Math.max(Math.ceil(Math.log10(Math.abs(highest) / (highest - lowest))) || 0, 0), 8);
  for (let tick = 0; tick <= 4; ++tick)
    pen.fillText(shown(lowest + ((highest - lowest) * tick) / 4, digits), 40 + 128 * tick, 52);
}
