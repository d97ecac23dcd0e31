// Making elements. Whatever a program or a model wrote enters as a text node, never as markup.

/** @param {string} id @returns {HTMLElement} */
function part(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {...(Node | string)} children @returns {HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {string} text @param {() => void} act @returns {HTMLElement} */
function button(text, act) {
  return Object.assign(make("button", "", text), { onclick: act });
}

/** @param {string} name @param {unknown} value @returns {HTMLElement} */
function valueBox(name, value) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return make(
    "div",
    "value",
    make("h4", "", name),
    make("pre", typeof value === "string" ? "text" : "", text),
  );
}

/** @param {string} title @param {HTMLElement[]} items @returns {HTMLElement[]} */
function titled(title, items) {
  return items.length ? [make("h3", "", title), ...items] : [];
}

/**
 * Scrolls as little as brings an element into the part of its pane that can be seen.
 * `scrollIntoView` would also scroll a page that has this one in a frame.
 * @param {Element} pane @param {string} selector
 */
function scrollWithin(pane, selector) {
  const inner = pane.querySelector(selector)?.getBoundingClientRect();
  if (!inner) return;
  const { left, top } = pane.getBoundingClientRect();
  const seen = Math.min(pane.clientHeight, part("panes").getBoundingClientRect().bottom - top);
  const margin = 8;
  /** @param {number} start @param {number} end @param {number} room */
  const least = (start, end, room) => Math.min(start - margin, Math.max(0, end + margin - room));
  pane.scrollBy(
    least(inner.left - left, inner.right - left, pane.clientWidth),
    least(inner.top - top, inner.bottom - top, seen),
  );
}
