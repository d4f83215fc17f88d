// The list of moves, and the chat.

import { icon } from "../art/icons.js";
import { h } from "../lib/dom.js";

const SHOWN = 60;
const SEAT_NEWS = {
  joined: "sat down",
  left: "got up",
  dropped: "left the game",
  botTookOver: "handed over to a bot",
  timedOut: "ran out of time",
};

export function narrate(game, scene, { game: play, notice }) {
  if (play) return game.narrate(scene, play);
  const [kind, change] = Object.entries(notice ?? {})[0] ?? [];
  if (kind === "started") return "The game began.";
  return kind in SEAT_NEWS && `${change.occupant.name} ${SEAT_NEWS[kind]}.`;
}

const newestSeen = new WeakMap();

/** A list that scrolls to its end when it grows, and otherwise stays where the reader put it. */
function feed(label, lines, props) {
  const newest = lines.at(-1)?.props.key;
  const after = (list) => {
    if (newestSeen.get(list) !== newest) list.scrollTop = list.scrollHeight;
    newestSeen.set(list, newest);
  };
  return h("div.feed", { "aria-label": label, role: "log", tabindex: 0, after, ...props }, lines);
}

export function moves(game, scene) {
  const lines = scene.events
    .slice(-3 * SHOWN)
    .map((event) => [event.seq, narrate(game, scene, event)])
    .filter(([, text]) => text)
    .slice(-SHOWN);
  return h("section.panel.moves", h("h2", "Moves"), feed("Moves", lines.map(([key, text]) => h("p", { key }, text))));
}

/** `say` resolves to whether the line was accepted. */
export function chat(scene, say) {
  const line = ({ seq, notice: { chat: said } }) => h("p", { key: seq }, said.name && h("bdi", said.name), said.text);
  const lines = scene.events.filter(({ notice }) => notice?.chat).slice(-SHOWN).map(line);
  const onsubmit = async (event) => {
    event.preventDefault();
    const [input] = event.target.elements;
    const text = input.value.trim();
    input.value = "";
    if (text && !(await say(text))) input.value ||= text;
  };
  return h(
    "section.panel.chat",
    h("h2", "Chat"),
    feed("Chat", lines, { "data-empty": "Nothing said yet." }),
    scene.seated &&
      h(
        "form",
        { onsubmit },
        h("input", { "aria-label": "Message", placeholder: "Say something", maxlength: 500, autocomplete: "off" }),
        h("button.button.plain", { "aria-label": "Send" }, icon("send")),
      ),
  );
}
