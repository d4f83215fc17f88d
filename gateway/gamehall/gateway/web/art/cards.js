// Playing cards of 100 by 150 units, in Italian or French suits. A suit's sign is about 40 units tall.

import { h, memo, range } from "../lib/dom.js";

const [PAPER, INK, RED, GOLD, SKIN] = ["#fdf8ec", "#20252c", "#c0292f", "#eab33c", "#f6d3ae"];

const path = (d, fill, props) => h("path", { d, fill, ...props });
const inked = (d, fill) => path(d, fill, { stroke: INK, "stroke-width": 1.2, "stroke-linejoin": "round" });
const line = (d, stroke, width = 1.5) => path(d, "none", { stroke, "stroke-width": width, "stroke-linecap": "round" });
const disc = (cx, cy, r, fill, props) => h("circle", { cx, cy, r, fill, ...props });
const at = (x, y, scale, drawing) => h("g", { transform: `translate(${x} ${y}) scale(${scale})` }, drawing);

const SUITS = {
  coins: {
    colour: "#96610a",
    sign: [
      disc(0, 0, 17, GOLD, { stroke: INK, "stroke-width": 1.2 }),
      disc(0, 0, 13, "#f8dc8a", { stroke: "#96610a" }),
      range(8).map((n) => path("M0-3Q4-7 0-12Q-4-7 0-3z", n % 2 ? "#96610a" : RED, { transform: `rotate(${n * 45})` })),
      disc(0, 0, 2.5, RED),
    ],
  },
  cups: {
    colour: RED,
    sign: [
      inked("M-3 2h6v9q2 5 9 6v2h-24v-2q7-1 9-6z", GOLD),
      inked("M-15-15h30q0 19-15 20q-15-1-15-20z", RED),
      inked("M-16-19h32v5h-32z", GOLD),
      line("M-10-9q1 7 6 9", "#f5b1a4", 2),
    ],
  },
  batons: {
    colour: "#24702f",
    sign: [
      inked("M-9 18q2 4 6 3L11-12q2-8-5-10t-9 6z", "#b07a3c"),
      inked("M-5.4-3l11.2 3.6-2 4.8-10.2-3.4zM-7.4 9l8 2.6-1.8 4-7-2.2z", "#3f9446"),
      line("M3-17l-2 8", "#e8c48e", 2),
    ],
  },
  swords: {
    colour: "#22549c",
    sign: [
      inked("M0-22l5.5 7V8h-11v-23z", "#6fa3e0"),
      line("M0-16V7", "#22549c"),
      inked("M-2.5 11h5v8h-5z", "#22549c"),
      inked("M-12 6q12 3 24 0v4q-12 4-24 0z", GOLD),
      disc(0, 19.5, 3, GOLD, { stroke: INK, "stroke-width": 1.2 }),
    ],
  },
  diamonds: { colour: RED, sign: path("M0-19Q6-8 15 0Q6 8 0 19Q-6 8-15 0Q-6-8 0-19z", RED) },
  hearts: { colour: RED, sign: path("M0 17C-7 8-17 2-17-7c0-11 14-13 17-2c3-11 17-9 17 2C17 2 7 8 0 17z", RED) },
  clubs: {
    colour: INK,
    sign: [disc(0, -9, 8.5, INK), disc(-9, 4, 8.5, INK), disc(9, 4, 8.5, INK), path("M-3-4h6Q1 12 7 18H-7Q-1 12-3-4z", INK)],
  },
  spades: { colour: INK, sign: path("M0-19C7-9 16-5 16 4c0 8-10 10-14 4q1 7 5 10H-7q4-3 5-10c-4 6-14 4-14-4C-16-5-7-9 0-19z", INK) },
};

/** By count: the pips' scale, and how many stand in each row. */
const PIPS = {
  1: [1.7, [1]],
  2: [1.05, [1, 1]],
  3: [0.9, [1, 2]],
  4: [0.9, [2, 2]],
  5: [0.76, [2, 1, 2]],
  6: [0.74, [2, 2, 2]],
  7: [0.7, [2, 3, 2]],
  8: [0.68, [3, 2, 3]],
  9: [0.68, [3, 3, 3]],
  10: [0.56, [3, 2, 2, 3]],
};

function pips(sign, count) {
  const [scale, rows] = PIPS[count];
  const pitch = Math.min(100 / rows.length, 48);
  return rows.map((across, row) =>
    range(across).map((n) =>
      at(50 + (n - (across - 1) / 2) * (across > 2 ? 27 : 38), 90 + (row - (rows.length - 1) / 2) * pitch, scale, sign),
    ),
  );
}

const robe = (colour) => [inked("M18 140q0-34 22-38h20q22 4 22 38z", colour), inked("M38 102l12 14 12-14z", PAPER), line("M50 117v22", GOLD, 4)];
const face = [
  inked("M36 72h28v14q0 16-14 17q-14-1-14-17z", SKIN),
  disc(44, 83, 1.6, INK),
  disc(56, 83, 1.6, INK),
  line("M46 94q4 3 8 0", INK, 1.2),
];

const FIGURES = {
  jack: (colour) => [
    robe(colour),
    inked("M32 72h36v22H32z", "#8a5a2b"),
    face,
    inked("M58 64q4-18 22-19q-2 17-22 19z", GOLD),
    inked("M28 74q0-16 22-16t22 12q-20 7-44 4z", colour),
  ],
  knight: (colour) => [
    inked("M52 52q34 6 32 88H66z", colour),
    inked("M30 140q0-24 18-42q-8-1-14 5q-9 6-15-1q-4-6 1-12l18-27 3-15 9 10q26 8 24 82z", "#efe3c8"),
    line("M25 84l10 16M33 96q22 10 40-2", colour, 2.5),
    inked("M33 124q20 6 41-4v8q-21 10-43 4z", GOLD),
    disc(41, 74, 2, INK),
  ],
  queen: (colour) => [
    inked("M32 70h36q8 26 6 42H26q-2-16 6-42z", "#c98a2e"),
    robe(colour),
    face,
    inked("M34 73l-2-15 10 7 8-13 8 13 10-7-2 15z", GOLD),
    disc(50, 66, 2.5, colour),
  ],
  king: (colour) => [
    robe(colour),
    face,
    inked("M35 86q7 8 15 4q8 4 15-4q1 22-15 27q-16-5-15-27z", "#e4e0d6"),
    line("M46 97h8", INK, 1.2),
    inked("M33 75l-4-25 12 11 9-15 9 15 12-11-4 25z", GOLD),
    [40, 50, 60].map((x) => disc(x, 69, 2.2, colour)),
  ],
};

const frame = (fill) => h("rect", { x: 0.5, y: 0.5, width: 99, height: 149, rx: 9, fill, stroke: "#0003" });
const card = (key, ...parts) => h("svg.card", { key, viewBox: "0 0 100 150", "aria-hidden": true }, parts);

/** `picture` is a number of pips, or a name in FIGURES. */
export const cardFace = memo((suit, index, picture) => {
  const { colour, sign } = SUITS[suit];
  const corner = { x: 8, y: 31, fill: colour, "font-size": 31, "font-weight": 700, "letter-spacing": -2 };
  return card(
    `${suit}${index}`,
    frame(PAPER),
    h("text", corner, index),
    at(81, 20, 0.56, sign),
    picture in FIGURES ? FIGURES[picture](colour === INK ? "#33507d" : colour) : pips(sign, picture),
  );
});

const LATTICE = range(5).flatMap((row) => range(3).map((n) => `M${26 + n * 24} ${15 + row * 24}l12 12-12 12-12-12z`)).join("");

export const cardBack = card(
  "back",
  frame(PAPER),
  h("rect", { x: 6, y: 6, width: 88, height: 138, rx: 5, fill: "#27386b" }),
  path(LATTICE, "#344a8a", { stroke: "#7f93cf", "stroke-width": 0.8 }),
  disc(50, 75, 19, "#27386b", { stroke: GOLD, "stroke-width": 2 }),
  path("M41 85V73a9 9 0 0 1 18 0v12z", GOLD),
);
