// Any game at all, from its view and its legal moves.

import { h } from "../lib/dom.js";
import { listed, spaced } from "../lib/words.js";
import { button, primary } from "../screens/parts.js";
import { toast } from "../lib/toast.js";

const isObject = (value) => typeof value === "object" && value !== null;

/** {"take": {"count": 2}} reads "take count 2". */
function inWords(value) {
  if (Array.isArray(value)) return value.map(inWords).join(", ");
  if (!isObject(value)) return typeof value === "boolean" ? (value ? "yes" : "no") : String(value);
  const parts = Object.entries(value).map(([name, each]) => `${spaced(name).toLowerCase()} ${inWords(each)}`.trim());
  return parts.join(", ");
}

const phrase = (value) => inWords(value).replace(/^./, (first) => first.toUpperCase());

function tree(value) {
  if (!isObject(value)) return h("span.value", inWords(value) || "–");
  if (Array.isArray(value)) return value.length ? h("ol", value.map((each) => h("li", tree(each)))) : h("span.value", "–");
  return h("dl", Object.entries(value).map(([name, each]) => [h("dt", spaced(name)), h("dd", tree(each))]));
}

/** Legal moves may be only a sample, so any other can be typed. */
function typedMove(scene) {
  const onsubmit = (event) => {
    event.preventDefault();
    try {
      scene.play(JSON.parse(event.target.elements[0].value));
    } catch {
      toast("That is not JSON.", "refusal");
    }
  };
  const input = h("input", { "aria-label": "Move as JSON", placeholder: JSON.stringify(scene.legalMoves[0] ?? {}) });
  return h("details", h("summary", "Type a move"), h("form.invite", { onsubmit }, input, button("Play", null, { type: "submit" })));
}

function board(scene) {
  const { match, view, legalMoves } = scene;
  const move = (each) => primary(phrase(each) || "Move", () => scene.play(each));
  return h(
    "div.board.plain-game",
    h("div.seats", match.seats.map(({ name }, seat) => name && scene.plate(seat, `Score ${match.scores[seat] ?? 0}`))),
    h("div.tree", tree(view)),
    h("div.actions", { "data-home": true, role: "group", "aria-label": "Your moves" }, legalMoves.map(move)),
    scene.live && scene.seated && !scene.over && typedMove(scene),
  );
}

const cover = () =>
  h(
    "svg.die",
    { viewBox: "0 0 100 100" },
    h("rect", { x: 8, y: 8, width: 84, height: 84, rx: 18, fill: "#fbf5e6" }),
    [[30, 30], [70, 30], [50, 50], [30, 70], [70, 70]].map(([cx, cy]) => h("circle", { cx, cy, r: 8, fill: "#222a31" })),
  );

export const plain = {
  blurb: "A guest of this hall, shown in plain words.",
  /** Pairs of a topic and a few sentences. */
  rules: [["Playing", "The table shows all that you may know. On your turn, each move that you can make is a button."]],
  botDelayMs: 700,
  /** The house runs this game's tables, and players only join them. */
  houseTables: false,
  cover,
  board,
  /** Whether a move may be sent while another is on its way. */
  overlaps: () => false,
  tableName: (match) => match.name,
  /** What the player should do now; with nothing, the frame says whose turn it is. */
  prompt: () => "",
  /** One of the game's events as a sentence, or nothing to leave it out. */
  narrate: (scene, event) => `${phrase(event)}.`,
  outcome: (scene) => listed(scene.match.scores.map((score, seat) => `${scene.name(seat)} ${score}`)),
};
