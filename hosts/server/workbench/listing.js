// A table that is searched, filtered and paged by the server, with all three kept in the address.
import { get, messageOf, withQuery } from "./api.js";
import { fill, form, h, labelled, redraw } from "./dom.js";
import { keepFresh } from "./live.js";
import { damage, empty, heading, problem } from "./parts.js";

const PAGE = 25;
const TYPING_MS = 200;

/**
 * @template Item
 * @typedef {object} Listing
 * @property {string} title
 * @property {string} name Of the section, the route and the list in its answer.
 * @property {{name: string, label: string, choices: [value: string, label: string][]}} filter
 * @property {string[]} columns
 * @property {(item: Item) => string} key
 * @property {(item: Item) => HTMLElement} link The first cell, which never changes.
 * @property {(item: Item) => Child[]} cells The others.
 * @property {Child} whenEmpty
 * @property {Child} [beside] What stands beside the title.
 */

/** @type {<Item>(visit: Visit, listing: Listing<Item>) => Promise<View>} */
export async function listing({ place, signal }, { title, name, filter, columns, ...show }) {
  const search = h("input", { type: "search", value: place.query.get("q") ?? "", autocomplete: "off" });
  const options = [["", "All"], ...filter.choices].map(([value, label]) =>
    h("option", { value, selected: value === place.query.get(filter.name) }, label),
  );
  const choice = h("select", {}, options);
  const body = h("tbody");
  const heads = columns.map((column) => h("th", { scope: "col" }, column));
  const table = h("table", { class: name }, h("thead", {}, h("tr", {}, heads)), body);
  const notes = h("div", { role: "status" });
  const pager = h("nav", { class: "actions", "aria-label": "Pages" });
  let after = place.query.get("after");
  /** @type {Map<string, HTMLTableRowElement>} */
  let rows = new Map();
  let loads = 0;
  const asked = () => ({ q: search.value.trim(), [filter.name]: choice.value });

  /** @param {boolean} mayMove Whether rows may come and go. */
  async function load(mayMove) {
    const turn = ++loads;
    /** @type {Page & Record<string, Parameters<typeof show.key>[0][]>} */
    const page = await get(withQuery(`/v1/${name}`, { ...asked(), after, limit: PAGE }), signal);
    if (turn !== loads) return;
    const listed = new Map(page[name].map((item) => [show.key(item), draw(item)]));
    if (!mayMove && table.matches(":hover, :focus-within")) return;
    if (JSON.stringify([...listed.keys()]) !== JSON.stringify([...rows.keys()]))
      fill(body, [...listed.values()]);
    rows = listed;
    table.hidden = rows.size === 0;
    const isNarrowed = Boolean(after) || Object.values(asked()).some(Boolean);
    redraw(notes, [table.hidden, isNarrowed, page.damaged], () => [
      table.hidden && (isNarrowed ? empty("Nothing matches") : empty(`No ${name} yet`, show.whenEmpty)),
      damage(page),
    ]);
    /** @type {(label: string, after?: string) => HTMLElement} */
    const turnTo = (label, after) =>
      h("a", { class: "button", href: withQuery(`#/${name}`, { ...asked(), after }) }, label);
    redraw(pager, [asked(), after, page.next], () => [
      Boolean(after) && turnTo("First page"),
      page.next && turnTo("Next page", page.next),
    ]);
  }

  /** @param {Parameters<typeof show.key>[0]} item */
  function draw(item) {
    const row = rows.get(show.key(item)) ?? h("tr", {}, h("th", { scope: "row" }, show.link(item)));
    for (const [n, cell] of show.cells(item).entries())
      redraw(row.cells[n + 1] ?? row.insertCell(), item, () => cell);
    return row;
  }

  async function narrow() {
    if (signal.aborted) return;
    after = null;
    history.replaceState(null, "", withQuery(`#/${name}`, asked()));
    await load(true).catch((error) => redraw(notes, loads, () => problem({ message: messageOf(error) })));
  }

  let typing = 0;
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(narrow, TYPING_MS);
  });
  choice.addEventListener("change", narrow);
  const tools = form(narrow, labelled("Search", search), labelled(filter.label, choice));
  tools.className = "tools";
  tools.role = "search";
  await load(true);
  keepFresh(signal, { matters: () => true, seconds: 3 }, () => load(false));
  return {
    title,
    element: h("div", { class: "page" }, heading(title, show.beside), tools, table, notes, pager),
  };
}
