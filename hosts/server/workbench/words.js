// Counts, times and digests for people.
import { h } from "./dom.js";

/** @type {(number: number, noun: string, plural?: string) => string} */
export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** @type {(text: string) => string} */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @type {(digest: string) => string} */
export function short(digest) {
  return digest.replace(/^(?:sha256:)?([0-9a-f]{12})[0-9a-f]{52}$/, "$1");
}

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const relatively = new Intl.RelativeTimeFormat("en");

/**
 * With its time zone.
 * @type {(time: string) => string}
 */
export function exact(time) {
  return Number.isNaN(Date.parse(time)) ? time : exactly.format(new Date(time));
}

/** @type {(time: string) => string} */
function relative(time) {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  const size = Math.abs(minutes);
  if (Number.isNaN(size)) return time;
  if (size < 1) return minutes > 0.05 ? "in under a minute" : "just now";
  if (size < 120) return relatively.format(Math.trunc(minutes), "minute");
  if (size < 48 * 60) return relatively.format(Math.trunc(minutes / 60), "hour");
  return relatively.format(Math.trunc(minutes / (24 * 60)), "day");
}

/**
 * Such as "5 minutes ago", which `refreshTimes` keeps true.
 * @type {(time: string) => HTMLElement}
 */
export function when(time) {
  return h("time", { datetime: time, title: exact(time) }, relative(time));
}

/** @returns {void} */
export function refreshTimes() {
  for (const element of document.querySelectorAll("time")) {
    const text = relative(element.dateTime);
    if (element.textContent !== text) element.textContent = text;
  }
}
