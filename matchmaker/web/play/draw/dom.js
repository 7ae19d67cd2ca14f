// Describes elements as plain values, and makes the document match them. A string only ever becomes text.

/**
 * @typedef {{ tag: string, props: Record<string, any>, children: Child[] }} Tag
 * @typedef {Tag | string | number | false | null | undefined} Child
 */

const SVG = "http://www.w3.org/2000/svg";
/** What each element was last drawn from. @type {WeakMap<Node, Tag>} */
const drawn = new WeakMap();
/** What tells each node from its siblings. @type {WeakMap<Node, string>} */
const keys = new WeakMap();

/**
 * An element, as in `h("p.faint", {}, "text")`. Props are attributes, but for `on…` handlers, `style`, `key`,
 * and `after`, which is called with the element once it is drawn, and with whether it is new.
 * @param {string} selector @param {Tag["props"]} props @param {(Child | Child[])[]} children @returns {Tag}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].flat().filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || null }, children: children.flat() };
}

/** @param {string} selector @param {Child | Child[]} label @param {() => void} onclick @param {Tag["props"]} props */
export const button = (selector, label, onclick, props = {}) =>
  h(`button${selector}`, { type: "button", onclick, ...props }, label);

/** @param {string} selector @param {(form: HTMLFormElement) => void} submit @param {(Child | Child[])[]} children */
export function form(selector, submit, ...children) {
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    submit(/** @type {HTMLFormElement} */ (event.target));
  }
  return h(`form${selector}`, { onsubmit }, ...children);
}

/** For `after`. @param {HTMLElement} element @param {boolean} isNew */
export const focusAtFirst = (element, isNew) => isNew && element.focus();

/** A form's first field. @param {HTMLFormElement} form */
export const field = (form) => /** @type {HTMLInputElement} */ (form.querySelector("input"));

/** Elements that are still wanted stay, with their focus, typing and scrolling. @param {Element} root @param {Child[]} children */
export function render(root, children) {
  /** @type {(() => void)[]} */
  const afterwards = [];
  fill(root, children, afterwards);
  for (const call of afterwards) call();
}

/** @param {Element} parent @param {Child[]} children @param {(() => void)[]} afterwards */
function fill(parent, children, afterwards) {
  const old = new Map([...parent.childNodes].map((node) => [keys.get(node), node]));
  const nodes = children.flatMap((child, index) => {
    if (!child && child !== 0) return [];
    const key = typeof child === "object" ? `${child.tag} ${child.props.key ?? `#${index}`}` : `#${index}`;
    const node = update(old.get(key), child, parent, afterwards);
    old.delete(key);
    keys.set(node, key);
    return node;
  });
  const wanted = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!wanted.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {ChildNode | undefined} node @param {Tag | string | number} child @param {Element} parent @param {(() => void)[]} afterwards @returns {ChildNode} */
function update(node, child, parent, afterwards) {
  if (typeof child !== "object") {
    node ??= new Text();
    if (node.nodeValue !== String(child)) node.nodeValue = String(child);
    return node;
  }
  const namespace = child.tag === "svg" ? SVG : parent.namespaceURI;
  const element = /** @type {HTMLElement} */ (node ?? document.createElementNS(namespace, child.tag));
  const before = drawn.get(element)?.props ?? {};
  for (const name in { ...before, ...child.props }) {
    const value = child.props[name];
    if (name === "after") afterwards.push(() => value?.(element, !node));
    else if (name === "key" || value === before[name]) continue;
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
    else if (name === "style") for (const rule in { ...before.style, ...value }) element.style.setProperty(rule, value?.[rule] ?? "");
    else if (value || value === 0) element.setAttribute(name, value);
    else element.removeAttribute(name);
  }
  drawn.set(element, child);
  fill(element, child.children, afterwards);
  return element;
}

/** One listener for all, so that drawing again never adds another. @this {Element} @param {Event} event */
function dispatch(event) {
  drawn.get(this)?.props[`on${event.type}`]?.(event);
}
