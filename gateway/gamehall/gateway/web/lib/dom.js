// Describes elements with `h`, and brings the page in line with `patch`.
// Strings only ever become text nodes, so nothing that a player writes can turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

/**
 * h("button.primary", { onclick }, "Play"). Besides attributes and on* handlers, the properties are:
 * `key` (identity among siblings), `class` and `style` (objects), `value`, and `after` (gets the element once drawn).
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, on] of Object.entries(props.class ?? {})) if (on) classes.push(name);
  return new Description(tag, { ...props, class: classes.join(" ") || null }, tidy(rest));
}

class Description {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children });
  }
}

function tidy(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Description ? child : String(child)));
}

export function patch(parent, children) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    const kind = kindOf(drawn.get(node) ?? "");
    spare.set(kind, [...(spare.get(kind) ?? []), node]);
  }
  const nodes = children.map((child) => spare.get(kindOf(child))?.shift() ?? create(parent, child));
  for (const node of [...spare.values()].flat()) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
    update(node, children[index]);
  });
}

function kindOf(child) {
  return typeof child === "string" ? "" : `${child.tag} ${child.props.key ?? child.props.class?.split(" ")[0] ?? ""}`;
}

function create(parent, child) {
  if (typeof child === "string") return document.createTextNode("");
  const isSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function update(node, child) {
  const before = drawn.get(node);
  if (before === child) return;
  drawn.set(node, child);
  if (typeof child === "string") {
    node.data = child;
    return;
  }
  patch(node, child.children);
  const old = before?.props ?? {};
  for (const name of Object.keys({ ...old, ...child.props })) set(node, name, child.props[name], old[name]);
  child.props.after?.(node);
}

function set(element, name, value, old) {
  if (name === "value") {
    if (element.value !== String(value)) element.value = value;
  } else if (value === old || name === "key" || name === "after") {
    return;
  } else if (name.startsWith("on")) {
    // A handler that happened to return false would cancel its event.
    element[name] = value ? (event) => void value(event) : null;
  } else if (name === "style") {
    for (const each of Object.keys({ ...old, ...value })) element.style.setProperty(each, value?.[each] ?? "");
  } else if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}

/** Remembers a drawing by its arguments, which also lets `patch` skip it. */
export function memo(draw) {
  const known = new Map();
  return (...args) => {
    const key = args.join();
    if (!known.has(key)) known.set(key, draw(...args));
    return known.get(key);
  };
}

export const range = (length) => Array.from({ length }, (_, index) => index);
