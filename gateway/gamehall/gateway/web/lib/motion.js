// Pieces glide between redraws. A piece is named by data-piece; a new one comes from the element
// whose data-place equals its data-from.

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const GLIDE = { duration: 320, easing: "cubic-bezier(.2, .8, .2, 1)", fill: "backwards", id: "glide" };

function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2 + scrollX, y: y + height / 2 + scrollY, width };
}

export function animated(root, change) {
  if (calm.matches || document.hidden) return change();
  const pieces = () => [...root.querySelectorAll("[data-piece]")];
  const before = new Map(pieces().map((piece) => [piece.dataset.piece, { ...centre(piece), piece }]));
  change();
  let dealt = 0;
  for (const piece of pieces()) {
    const known = before.get(piece.dataset.piece);
    const source = !known && root.querySelector(`[data-place="${piece.dataset.from}"]`);
    const from = known ?? (source && centre(source));
    const to = centre(piece);
    if (!from || !to.width || Math.hypot(from.x - to.x, from.y - to.y) < 3) continue;
    const start = { translate: `${from.x - to.x}px ${from.y - to.y}px`, scale: known ? from.width / to.width : 0.6 };
    const delay = known ? 0 : Math.min(dealt++ * 45, 450);
    piece.animate([{ ...start, opacity: known ? 1 : 0, zIndex: 5, offset: 0 }], { ...GLIDE, delay });
  }
}
