// Ships from above, bow to the right, 40 units to a cell.

import { h, memo, range } from "../lib/dom.js";

const [HULL, DECK, STEEL, DARK] = ["#d5dde3", "#93a3b0", "#5c6c7a", "#26323d"];

const block = (x, width, height, fill = STEEL) => h("rect", { x, y: 20 - height / 2, width, height, rx: 3, fill });
const turret = (x, facing) => [
  h("path", { d: `M${x} 18h${facing * 14}M${x} 22h${facing * 14}`, stroke: DARK, "stroke-width": 2 }),
  h("circle", { cx: x, cy: 20, r: 6, fill: STEEL, stroke: DARK }),
];
const funnel = (cx) => h("circle", { cx, cy: 20, r: 3.5, fill: DARK });
const hull = (end) =>
  h("path", {
    d: `M12 8H${end - 36}Q${end - 14} 9 ${end - 3} 20Q${end - 14} 31 ${end - 36} 32H12Q4 31 4 20T12 8z`,
    fill: DECK,
    stroke: HULL,
    "stroke-width": 2.5,
  });

const DRAWINGS = {
  A: () => [
    h("path", { d: "M5 9l10-4h150l31 8v14l-31 8H15L5 31z", fill: STEEL, stroke: HULL, "stroke-width": 2.5 }),
    h("path", { d: "M14 22h172", stroke: "#f4d58d", "stroke-width": 2, "stroke-dasharray": "9 6" }),
    h("rect", { x: 108, y: 6, width: 34, height: 9, rx: 2, fill: HULL }),
    range(3).map((n) => h("path", { d: `M${24 + n * 24} 12h14m-6-4v8m-7-6v4`, stroke: HULL, "stroke-width": 2 })),
  ],
  B: () => [hull(160), block(56, 42, 15), funnel(66), funnel(78), block(87, 7, 19, HULL), turret(38, -1), turret(110, 1), turret(130, 1)],
  C: () => [hull(120), block(42, 30, 14), funnel(51), block(61, 7, 18, HULL), turret(27, -1), turret(86, 1)],
  D: () => [
    h("path", { d: "M9 10v20", stroke: HULL, "stroke-width": 4, "stroke-linecap": "round" }),
    h("path", { d: "M5 20q20-11 45-11h50q16 1 16 11t-16 11H50Q25 31 5 20z", fill: STEEL, stroke: HULL, "stroke-width": 2.5 }),
    block(62, 26, 10, DARK),
    h("circle", { cx: 80, cy: 20, r: 2, fill: HULL }),
  ],
  E: () => [hull(80), block(16, 22, 13), funnel(24), turret(50, 1)],
};

export const ship = memo((letter, size, upright = false) =>
  h(
    "svg.ship",
    { viewBox: upright ? `0 0 40 ${size * 40}` : `0 0 ${size * 40} 40`, "aria-hidden": true },
    h("g", { transform: upright ? "translate(40) rotate(90)" : null }, DRAWINGS[letter]()),
  ),
);

const BURST = range(16)
  .map((n) => [(n % 2 ? 8.5 : 17) * Math.sin((n * Math.PI) / 8), (n % 2 ? 8.5 : 17) * Math.cos((n * Math.PI) / 8)])
  .join(" ");

const MARKS = {
  miss: [h("circle", { r: 9, fill: "none", stroke: "#bfe3f5", opacity: 0.45, "stroke-width": 1.5 }), h("circle", { r: 3.5, fill: "#d9f0fb" })],
  hit: [h("polygon", { points: BURST, fill: "#f0603c", stroke: "#3a120a" }), h("circle", { r: 5.5, fill: "#ffd978" })],
  sunk: [
    h("polygon", { points: BURST, fill: "#f0603c", stroke: "#3a120a" }),
    h("circle", { r: 11, fill: "#1a0d0a" }),
    h("path", { d: "M-5-5 5 5M5-5-5 5", stroke: "#fff", "stroke-width": 3, "stroke-linecap": "round" }),
  ],
};

export const mark = memo((kind) => h("svg.mark", { key: kind, viewBox: "-20 -20 40 40", "aria-hidden": true }, MARKS[kind]));
