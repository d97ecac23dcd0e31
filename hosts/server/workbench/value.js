// A JSON value, whole, laid out for reading.
import { h } from "./dom.js";

/** Deeper values are shown as JSON, which needs less width. */
const MOST_LEVELS = 4;
/** More than a line of the list holds, in whole characters. */
const GIST = /^.{0,200}/su;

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

/**
 * The start of what a value says, to tell it from its like in a list.
 * @type {(value: Json) => string}
 */
export function gistOf(value) {
  if (value === null) return "";
  if (typeof value !== "object") return `${value}`.match(GIST)?.[0] ?? "";
  // A number or a boolean says nothing without its name.
  const parts = Object.entries(value).map(([key, member]) =>
    Array.isArray(value) || typeof member === "string" || typeof member === "object"
      ? gistOf(member)
      : `${key} ${member}`,
  );
  const said = parts.filter((part) => part !== "").join(" · ");
  return said.match(GIST)?.[0] ?? "";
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
