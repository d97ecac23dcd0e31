// Making elements. Every string becomes text, never markup, and has its unseen characters spelled.
import { spell } from "./unseen.js";

/**
 * An attribute that is `true` is set with no value, and one that is `false` or `undefined` is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  append(element, children);
  return element;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/** @type {(parent: Element, child: Child) => void} */
function append(parent, child) {
  if (Array.isArray(child)) {
    for (const each of child) append(parent, each);
  } else if (typeof child === "string") {
    for (const [n, piece] of spell(child).entries()) {
      if (n % 2 === 0) parent.append(piece);
      else parent.appendChild(h("mark", { class: "unseen" })).append(piece);
    }
  } else if (child) {
    parent.append(child);
  }
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills `parent` only if `state` has changed, so that an update keeps focus, selections and what was typed.
 * @type {(parent: Element, state: unknown, draw: () => Child) => void}
 */
export function redraw(parent, state, draw) {
  const key = JSON.stringify([state]);
  if (drawn.get(parent) === key) return;
  drawn.set(parent, key);
  fill(parent, draw());
}

/** @type {(label: string, act: () => unknown, look?: string) => HTMLButtonElement} */
export function button(label, act, look) {
  const element = h("button", { type: "button", class: look }, label);
  element.addEventListener("click", act);
  return element;
}

/**
 * A form that is handled here, and not again while that is under way.
 * @type {(submit: () => unknown, ...children: Child[]) => HTMLFormElement}
 */
export function form(submit, ...children) {
  const element = h("form", {}, children);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.classList.contains("busy")) return;
    element.classList.add("busy");
    try {
      await submit();
    } finally {
      element.classList.remove("busy");
    }
  });
  return element;
}

let ids = 0;

/** @returns {string} */
export function newId() {
  return `id-${++ids}`;
}

/** @type {(label: Child, control: HTMLElement, hint?: string) => HTMLElement} */
export function labelled(label, control, hint) {
  control.id = newId();
  const help = hint ? h("p", { class: "hint", id: newId() }, hint) : undefined;
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), help, control);
}
