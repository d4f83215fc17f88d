import { h, patch } from "./dom.js";
import { capital } from "./words.js";

const box = document.getElementById("toast");
let timer;

export function toast(text, kind = "info") {
  clearTimeout(timer);
  patch(box, [h(`p.${kind}`, { key: performance.now() }, text)]);
  timer = setTimeout(() => patch(box, []), 3000 + 40 * text.length);
}

/** Tells the player why the server said no. Anything else is a fault of the page, and stays one. */
export function explain(error) {
  if (!error.code) throw error;
  toast(sentence(error.message), "refusal");
}

export const sentence = (message) => capital(message).replace(/[^.!?]$/, "$&.");
