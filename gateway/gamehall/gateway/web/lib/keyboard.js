// A group with data-columns is one stop for Tab, and the arrow keys move among its buttons.

const lastUsed = new WeakMap();
const membersOf = (group) => [...group.querySelectorAll("button")];

function rove(group) {
  const members = membersOf(group);
  const stop = Math.min(lastUsed.get(group) ?? 0, members.length - 1);
  members.forEach((member, index) => {
    const wanted = index === stop ? 0 : -1;
    if (member.tabIndex !== wanted) member.tabIndex = wanted;
  });
}

/** If a change takes away the focused control, the focus goes to where play goes on: data-home. */
export function keepingFocus(root, change) {
  const focused = document.activeElement;
  const visible = root.contains(focused) && focused.matches(":focus-visible");
  change();
  root.querySelectorAll("[data-columns]").forEach(rove);
  if (!visible || (document.activeElement === focused && !focused.disabled)) return;
  const usable = focused.isConnected && !focused.disabled;
  const home = root.querySelector("[data-home] button:not([tabindex='-1'], :disabled)") ?? root.querySelector("main");
  (usable ? focused : home)?.focus({ preventScroll: true });
}

addEventListener("focusin", ({ target }) => {
  const group = target.closest?.("[data-columns]");
  if (!group) return;
  lastUsed.set(group, Math.max(membersOf(group).indexOf(target), 0));
  rove(group);
});

addEventListener("keydown", (event) => {
  const group = event.target.closest?.("[data-columns]");
  if (!group || event.altKey || event.metaKey || event.ctrlKey) return;
  const columns = Number(group.dataset.columns);
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const members = membersOf(group);
  members[members.indexOf(event.target) + step]?.focus();
});
