// What surrounds every view once a token is accepted: the sections, their counts, and the server's health.
import { messageOf } from "./api.js";
import { button, fill, h, redraw } from "./dom.js";
import { follow, onEvents } from "./live.js";
import { heading, problem } from "./parts.js";
import { pending } from "./pending.js";
import { uncertain } from "./uncertain.js";
import { placeOf, SECTIONS, viewOf } from "./views.js";
import { capital, refreshTimes } from "./words.js";

/**
 * Takes over the page until `signal` aborts.
 * @type {(me: Me, signOut: () => void, signal: AbortSignal) => Promise<void>}
 */
export async function shell(me, signOut, signal) {
  const health = h("div", { class: "health", role: "alert" });
  await follow(signal, (why) =>
    redraw(health, why, () => {
      if (!why) return undefined;
      return h("p", {}, h("strong", {}, why), " What you see may be out of date. Trying again…");
    }),
  );
  await Promise.all([pending.follow(signal), uncertain.follow(signal)]);
  if (signal.aborted) return;
  onEvents(signal, refreshTimes);

  const [waiting, doubtful] = [h("span", { class: "tally" }), h("span", { class: "tally alarm" })];
  const tallies = new Map([
    ["approvals", waiting],
    ["processes", doubtful],
  ]);
  const links = SECTIONS.map((name) => h("a", { href: `#/${name}` }, capital(name), tallies.get(name)));
  const main = h("main");
  const focus = () => main.querySelector("h1")?.focus();
  let title = "";

  function drawCounts() {
    const { length } = pending.open;
    const tally = length > 99 ? "99+" : length > 0 ? `${length}${pending.rest.next ? "+" : ""}` : "";
    /** @type {(element: HTMLElement, tally: string, meaning: string) => void} */
    const draw = (element, tally, meaning) =>
      redraw(element, tally, () => tally && h("span", {}, tally, h("span", { class: "spoken" }, meaning)));
    draw(waiting, tally, " waiting");
    draw(doubtful, uncertain.tally, " uncertain");
    document.title = `${tally && `(${tally}) `}${title} · ALGAL`;
  }

  let leaving = new AbortController();
  /** @type {{section: string, view: View} | undefined} */
  let shown;

  /** @param {boolean} takesFocus */
  async function show(takesFocus) {
    const place = placeOf(location.hash);
    if (shown?.section === place.section && shown.view.move) return shown.view.move(place);
    leaving.abort();
    leaving = new AbortController();
    const visit = { place, me, signal: AbortSignal.any([signal, leaving.signal]) };
    shown = undefined;
    for (const [n, link] of links.entries()) link.ariaCurrent = SECTIONS[n] === place.section ? "page" : null;
    fill(main, h("p", { class: "loading" }, "Loading…"));
    const view = await viewOf(visit).catch((error) => failed(error, () => show(true)));
    if (visit.signal.aborted) return;
    shown = { section: place.section, view };
    title = view.title;
    fill(main, view.element);
    drawCounts();
    if (takesFocus) focus();
  }

  const logo = h("img", { src: "/workbench/icon.svg", alt: "", width: 22, height: 22 });
  const header = h(
    "header",
    {},
    button("Skip to the content", focus, "skip"),
    h("div", { class: "brand" }, logo, h("strong", {}, "ALGAL"), h("span", {}, me.project)),
    h("nav", { "aria-label": "Sections" }, links),
    h("div", { class: "account" }, h("span", {}, me.name), button("Sign out", signOut, "quiet")),
  );
  fill(document.body, header, main, health);
  pending.addEventListener("change", drawCounts, { signal });
  uncertain.addEventListener("change", drawCounts, { signal });
  addEventListener("hashchange", () => show(true), { signal });
  await show(false);
}

/** @type {(error: unknown, retry: () => void) => View} */
function failed(error, retry) {
  const title = "This cannot be shown";
  const parts = [heading(title), problem({ message: messageOf(error) }), button("Try again", retry)];
  return { title, element: h("div", { class: "page" }, parts) };
}
