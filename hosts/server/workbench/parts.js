// Small pieces that several views show.
import { h } from "./dom.js";

/** @type {Record<string, string>} */
const TONES = {
  complete: "good",
  approved: "good",
  failed: "bad",
  stuck: "bad",
  denied: "bad",
  uncertain: "alarm",
  suspended: "wait",
  waiting: "wait",
  running: "active",
  ready: "active",
};

/** @type {(word: string) => HTMLElement} */
export function badge(word) {
  return h("span", { class: `badge ${TONES[word] ?? ""}` }, word);
}

/**
 * The store calls a process uncertain while it runs too. Here that word is kept for one that has stopped.
 * @type {(standing: Standing) => string}
 */
export function statusOf({ status, running, abandoned }) {
  if (abandoned) return "abandoned";
  if (running) return "running";
  return status === "suspended" ? "waiting" : status;
}

/**
 * A view's heading, which takes the focus when the view opens.
 * @type {(title: Child, ...beside: Child[]) => HTMLElement}
 */
export function heading(title, ...beside) {
  return h("div", { class: "heading" }, h("h1", { tabindex: -1 }, title), beside);
}

/** @type {(address: string, label: string) => HTMLElement} */
export function back(address, label) {
  return h("a", { class: "back", href: address }, h("span", { "aria-hidden": "true" }, "‹ "), label);
}

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export function section(title, ...children) {
  return h("section", {}, h("h2", { class: "label" }, title), children);
}

/** @type {(tone: "good" | "bad" | "wait" | "plain", ...children: Child[]) => HTMLElement} */
export function notice(tone, ...children) {
  return h("div", { class: `notice ${tone}` }, children);
}

/** @type {(title: string, ...text: Child[]) => HTMLElement} */
export function empty(title, ...text) {
  return h("div", { class: "empty" }, h("p", {}, h("strong", {}, title)), h("p", {}, text));
}

/** @type {(problem: Problem, tone?: "bad" | "wait") => HTMLElement} */
export function problem({ message, code, place, help }, tone = "bad") {
  const source = [code, place].filter(Boolean).join(" at ");
  return notice(
    tone,
    h("p", { class: "text" }, message),
    source && h("p", {}, h("code", {}, source)),
    help && h("p", { class: "text" }, help),
  );
}

/** @type {(page: Page) => Child} */
export function damage({ damaged = [] }) {
  return damaged.map(({ name, message }) => problem({ message: `${name} cannot be read: ${message}` }));
}

/**
 * Rows that are `false` or `undefined` are left out.
 * @type {(...rows: ([string, Child] | false | undefined | "")[]) => HTMLElement}
 */
export function facts(...rows) {
  const shown = rows.map((row) => row && h("div", {}, h("dt", {}, row[0]), h("dd", {}, row[1])));
  return h("dl", { class: "facts" }, shown);
}
