// A JSON value, whole, laid out for reading.
import { h } from "./dom.js";

/** Deeper values are shown as JSON, which needs less width. */
const MOST_LEVELS = 4;

/**
 * A record or a list can also be opened as JSON.
 * @type {(value: Json) => HTMLElement}
 */
export function showValue(value) {
  const hasParts = typeof value === "object" && value !== null;
  return h(
    "div",
    { class: "value" },
    h("div", { class: "laid-out" }, layOut(value, 0)),
    hasParts && h("details", {}, h("summary", {}, "As JSON"), asJson(value)),
  );
}

/** @type {(value: Json) => HTMLElement} */
function asJson(value) {
  return h("pre", { class: "literal" }, JSON.stringify(value, null, 2));
}

/** @type {(value: Json, level: number) => HTMLElement} */
function layOut(value, level) {
  if (typeof value === "string") return value.trim() ? h("div", { class: "text" }, value) : asJson(value);
  if (typeof value !== "object" || value === null) return asJson(value);
  const members = Object.entries(value);
  if (members.length === 0 || level === MOST_LEVELS) return asJson(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => h("li", {}, layOut(item, level + 1)));
    return h("ol", {}, items);
  }
  const rows = members.map(([key, member]) =>
    h("div", {}, h("dt", {}, key.trim() ? key : JSON.stringify(key)), h("dd", {}, layOut(member, level + 1))),
  );
  return h("dl", {}, rows);
}
