// Saying what became of a call that was sent and never answered.
import { messageOf, post, url } from "./api.js";
import { jsonInput } from "./controls.js";
import { fill, form, h, labelled } from "./dom.js";
import { facts, notice, problem, section } from "./parts.js";

const OUTCOMES = [
  ["done", "It took effect", "The process goes on with the answer that you give."],
  ["not-done", "It did not take effect", "The call is sent once more, with the same key."],
  ["failed", "It failed", "The program meets an ordinary failure, which it may catch."],
];

/** @type {(name: string, call: OpenCall, me: Me, refresh: () => Promise<void>) => HTMLElement} */
export function settlement(name, { executor, key, place }, me, refresh) {
  const explanation = notice(
    "bad",
    h("p", {}, h("strong", {}, h("code", {}, executor), " may or may not have taken effect.")),
    h("p", {}, "No answer was recorded, and it is never sent again unless you say so. Check by other means."),
    facts(place && ["Called at", h("code", {}, place)], ["Idempotency key", h("code", {}, key)]),
  );
  const way = me.may.includes("approve")
    ? settling(name, key, refresh)
    : h("p", {}, "This token may not settle it.");
  return section("Needs settling", explanation, way);
}

/** @type {(name: string, key: string, refresh: () => Promise<void>) => HTMLElement} */
function settling(name, key, refresh) {
  const choices = OUTCOMES.map(([value, label, effect]) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "outcome", value, required: true }),
      h("span", {}, h("strong", {}, label), " ", h("span", { class: "hint" }, effect)),
    ),
  );
  const output = jsonInput(true);
  const answer = h(
    "fieldset",
    { hidden: true, disabled: true },
    labelled("Its answer, as JSON", output.element),
  );
  const note = h("textarea", { rows: 2 });
  const trouble = h("div", { role: "alert" });
  const outcome = () => new FormData(element).get("outcome");

  async function settle() {
    fill(trouble);
    try {
      await post(url`/v1/processes/${name}/settlements`, {
        key,
        outcome: outcome(),
        output: outcome() === "done" ? output.read() : undefined,
        note: note.value.trim() || undefined,
      });
    } catch (error) {
      fill(trouble, problem({ message: messageOf(error) }));
    }
    await refresh();
  }

  const element = form(
    settle,
    h("fieldset", {}, h("legend", {}, "What became of the call?"), choices),
    answer,
    labelled("Note (optional)", note),
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Settle")),
    trouble,
  );
  element.addEventListener("change", () => {
    answer.hidden = outcome() !== "done";
    answer.disabled = outcome() !== "done";
  });
  return element;
}
