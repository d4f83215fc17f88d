// Dragging by mouse, pen or finger. A press that barely moves stays a click.

const SLACK = 6;

/** Call it on pointerdown. `drop` gets the nearest [data-drop] under the pointer; the piece waits there until it settles. */
export function drag(down, piece, { start, drop }) {
  if (down.button !== 0 || !down.isPrimary) return;
  const listening = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
  let dragging = false;

  const putBack = () => {
    piece.style.transform = "";
    piece.removeAttribute("data-dragged");
  };

  listen("pointermove", ({ pageX, pageY }) => {
    const [x, y] = [pageX - down.pageX, pageY - down.pageY];
    if (!dragging && Math.hypot(x, y) < SLACK) return;
    if (!dragging) start();
    dragging = true;
    piece.setAttribute("data-dragged", "");
    piece.style.transform = `translate(${x}px, ${y}px)`;
  });
  listen("pointercancel", () => {
    listening.abort();
    putBack();
  });
  listen("pointerup", async ({ clientX, clientY }) => {
    listening.abort();
    if (!dragging) return;
    ignoreNextClick();
    const target = document.elementFromPoint(clientX, clientY)?.closest("[data-drop]");
    if (target) await drop(target);
    putBack();
  });
}

function ignoreNextClick() {
  const ignore = (event) => event.stopPropagation();
  addEventListener("click", ignore, true);
  setTimeout(() => removeEventListener("click", ignore, true));
}
