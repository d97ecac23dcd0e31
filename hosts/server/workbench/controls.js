// The inputs for single values. Each tells the browser what is wrong with it, so that its form is not sent.
import { messageOf, request } from "./api.js";
import { button, fill, h } from "./dom.js";
import { short } from "./words.js";

/** @typedef {(slot: Slot) => Field} Control */

/** @type {(input: HTMLInputElement | HTMLTextAreaElement, fault: () => string) => void} */
function check(input, fault) {
  const update = () => input.setCustomValidity(fault());
  input.addEventListener("input", update);
  update();
}

/** @type {Control} */
export function textInput({ schema, isOptional, initial }) {
  const { format, minLength = 0, maxLength = Infinity } = schema;
  const required = !isOptional && (minLength > 0 || format !== undefined);
  const element = format
    ? h("input", { type: format === "date" ? "date" : "text", required, spellcheck: "false" })
    : h("textarea", { rows: 1, required });
  element.value = typeof initial === "string" ? initial : "";
  check(element, () => {
    const { length } = [...element.value];
    if (length > 0 && length < minLength) return `Give at least ${minLength} characters.`;
    return length > maxLength ? `Give at most ${maxLength} characters.` : "";
  });
  return { element, read: () => (isOptional && element.value === "" ? undefined : element.value) };
}

/** @type {Control} */
export function numberInput({ schema, isOptional, initial }) {
  const isInteger = [schema.type].flat().includes("integer");
  const element = h("input", {
    type: "number",
    step: isInteger ? 1 : "any",
    min: schema.minimum,
    max: schema.maximum,
    required: !isOptional,
    value: typeof initial === "number" && initial,
  });
  check(element, () => (isRounded(element.value) ? tooLarge(element.value) : ""));
  return { element, read: () => (element.value === "" ? undefined : element.valueAsNumber) };
}

/**
 * Whether it is an integer that a double cannot hold.
 * @type {(written: string) => boolean}
 */
function isRounded(written) {
  const number = Number(written);
  return /^-?\d+$/.test(written) && (!Number.isFinite(number) || BigInt(written) !== BigInt(number));
}

/** @type {(written: string) => string} */
function tooLarge(written) {
  return `${written} is too large to be held exactly.`;
}

/** @type {(slot: Slot, choices: Json[]) => Field} */
export function choiceInput({ isOptional, initial }, choices) {
  const options = choices.map((choice, n) =>
    h("option", { value: n, selected: choice === initial }, `${choice}`),
  );
  const blank = h("option", { value: "" }, isOptional ? "(none)" : "Choose…");
  const element = h("select", { required: !isOptional }, blank, options);
  return { element, read: () => (element.value === "" ? undefined : choices[Number(element.value)]) };
}

/** @type {(isRequired: boolean, initial?: Json) => Field} */
export function jsonInput(isRequired, initial) {
  const element = h("textarea", { rows: 2, class: "mono", required: isRequired, spellcheck: "false" });
  element.value = initial === undefined ? "" : JSON.stringify(initial, null, 2);
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const exactly = (_, value, { source = "" } = {}) => {
    const isLost = typeof value === "number" && (!Number.isFinite(value) || isRounded(source));
    if (isLost) throw new RangeError(tooLarge(source));
    return value;
  };
  const read = () => (element.value === "" ? undefined : JSON.parse(element.value, exactly));
  check(element, () => {
    try {
      read();
      return "";
    } catch (error) {
      return error instanceof SyntaxError ? `This is not JSON: ${error.message}` : messageOf(error);
    }
  });
  return { element, read };
}

/**
 * The file is stored as soon as it is chosen, and the value names it. `beside` says how that went.
 * @type {(slot: Slot, mediaTypes: Json[]) => Field & {beside: HTMLElement}}
 */
export function imageInput({ isOptional, initial }, mediaTypes) {
  const element = h("input", { type: "file", accept: mediaTypes.join(",") });
  const beside = h("p", { class: "hint", role: "status" });
  /** @type {Json | undefined} */
  let value;
  const remove = () => {
    element.value = "";
    element.focus();
    hold(undefined);
  };
  /** @type {(image: Json | undefined, fault?: string) => void} */
  const hold = (image, fault = "") => {
    value = image;
    element.required = !isOptional && !image;
    element.setCustomValidity(fault);
    const stored = /** @type {{image: string, media_type: string} | undefined} */ (image);
    const told = stored ? `Stored: ${stored.media_type}, ${short(stored.image)}` : fault;
    fill(beside, told, told && isOptional && [" ", button("Remove", remove, "quiet")]);
  };
  element.addEventListener("change", async () => {
    const body = element.files?.[0];
    hold(undefined, body && "The file is being sent.");
    if (!body) return;
    try {
      const headers = { "Content-Type": "application/octet-stream" };
      const { image } = await (await request("/v1/images", { method: "POST", body, headers })).json();
      if (element.files?.[0] === body) hold(image);
    } catch (error) {
      if (element.files?.[0] === body) hold(undefined, messageOf(error));
    }
  });
  hold(initial ?? undefined);
  return { element, beside, read: () => value };
}
