// The toolchain's own pages, in a frame that can reach neither the token nor this page.
import { get, messageOf, post, url } from "./api.js";
import { button, fill, h } from "./dom.js";
import { back, damage, empty, heading, problem } from "./parts.js";
import { capital } from "./words.js";

// A report's place is the query of this page's address, so that it outlasts the frame and can be linked to.
addEventListener("message", ({ source, data }) => {
  const frame = /** @type {HTMLIFrameElement | null} */ (document.querySelector(".report iframe"));
  if (!frame || source !== frame.contentWindow || typeof data?.algalReport !== "string") return;
  history.replaceState(null, "", `${location.hash.split("?")[0]}?${new URLSearchParams(data.algalReport)}`);
});

/** @type {(kind: "process" | "run" | "evaluation" | "application", id: string, remark?: string) => HTMLElement} */
export function report(kind, id, remark) {
  const trouble = h("div", { role: "alert" });
  const frame = h("div");
  /**
   * An address lasts ten minutes, so each use asks for its own.
   * @type {(use: (address: string) => void) => Promise<void>}
   */
  const withAddress = async (use) => {
    try {
      /** @type {{url: string}} */
      const link = await post("/v1/links", { kind, id });
      fill(trouble);
      const place = location.hash.split("?")[1];
      use(place ? `${link.url}#${place}` : link.url);
    } catch (error) {
      fill(trouble, problem({ message: messageOf(error) }));
    }
  };
  withAddress((src) =>
    fill(frame, h("iframe", { src, title: `Report of this ${kind}`, sandbox: "allow-scripts" })),
  );
  const apart = button(
    "Open in a new tab",
    () => withAddress((to) => open(to, "_blank", "noopener")),
    "quiet",
  );
  const title = h("div", { class: "heading" }, h("h2", { class: "label" }, "Report"), apart);
  return h(
    "section",
    { class: "report" },
    title,
    remark && h("p", { class: "hint" }, remark),
    trouble,
    frame,
  );
}

/**
 * The list of evaluations or applications, or with an id the page of one.
 * @type {(visit: Visit, kind: "evaluation" | "application", whenEmpty: Child) => Promise<View>}
 */
export async function reports({ place, signal }, kind, whenEmpty) {
  const name = `${kind}s`;
  /** @type {Page & Record<string, {id: string, title: string}[]>} */
  const page = await get(`/v1/${name}?limit=500`, signal);
  if (place.id !== undefined) {
    const title = page[name].find(({ id }) => id === place.id)?.title ?? place.id;
    const parts = [back(`#/${name}`, capital(name)), heading(title), report(kind, place.id)];
    return { title, element: h("div", { class: "page wide" }, parts) };
  }
  const cards = page[name].map(({ id, title }) =>
    h(
      "li",
      {},
      h("a", { href: url`#/${name}/${id}` }, h("strong", {}, title), h("code", { class: "muted" }, id)),
    ),
  );
  const list = cards.length > 0 ? h("ul", { class: "cards" }, cards) : empty(`No ${name} yet`, whenEmpty);
  return {
    title: capital(name),
    element: h("div", { class: "page" }, heading(capital(name)), list, damage(page)),
  };
}
