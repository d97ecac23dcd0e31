// A form from the JSON Schema of a program's arguments.
import { choiceInput, imageInput, jsonInput, numberInput, textInput } from "./controls.js";
import { button, fill, h, labelled } from "./dom.js";

/** The member that says which variant of a union a record is. */
const TAG = "kind";

/**
 * The members of a record, in the order of `names`.
 * @type {(schema: Schema, names: string[], initial: Json | undefined) => Field}
 */
export function members(schema, names, initial) {
  const given = new Map(Object.entries(initial ?? {}));
  const schemas = new Map(Object.entries(schema.properties ?? {}));
  const parts = names.map((name) => {
    const own = schemas.get(name) ?? {};
    const isRequired = schema.required?.includes(name) ?? false;
    const hasDefault = own.default !== undefined;
    const isNullable = takesNull(own);
    const { element, read } = field({
      label: name,
      schema: own,
      isOptional: isNullable || !(isRequired || hasDefault),
      initial: given.has(name) ? given.get(name) : own.default,
    });
    // Leaving out a parameter would give it its default, which is not what an emptied field says.
    const whenEmpty = isNullable && (isRequired || hasDefault) ? null : undefined;
    return { name, element, read: () => orElse(read(), whenEmpty) };
  });
  const elements = parts.map((part) => part.element);
  const read = () =>
    Object.fromEntries(
      parts.flatMap(({ name, read }) => {
        const value = read();
        return value === undefined ? [] : [[name, value]];
      }),
    );
  return { element: h("div", {}, elements), read };
}

/** @type {(value: Json | undefined, otherwise: Json | undefined) => Json | undefined} */
function orElse(value, otherwise) {
  return value === undefined ? otherwise : value;
}

/** @type {(schema: Schema) => string[]} */
function typesOf(schema) {
  return [schema.type ?? []].flat().filter((type) => type !== "null");
}

/**
 * As `T?` does. A `json` takes a null too, but there it is written.
 * @type {(schema: Schema) => boolean}
 */
function takesNull(schema) {
  return Array.isArray(schema.type) && schema.type.includes("null") && typesOf(schema).length === 1;
}

/**
 * The required come first. A `json` field has no schema, and is named only among them.
 * @type {(schema: Schema) => string[]}
 */
function namesOf(schema) {
  return [...new Set([...(schema.required ?? []), ...Object.keys(schema.properties ?? {})])];
}

/** @type {(slot: Slot) => Field} */
function field(slot) {
  const { schema, isOptional, initial } = slot;
  const [type, ...others] = typesOf(schema);
  const { image, media_type } = schema.properties ?? {};
  /** @type {(kind: string, control: Field & {beside?: HTMLElement}) => Field} */
  const single = (kind, { element, beside, read }) => {
    const whole = labelled(caption(slot, kind), element, schema.description);
    if (beside) whole.append(beside);
    return { element: whole, read };
  };
  const choices = schema.enum?.filter((choice) => choice !== null);
  if (choices) return single("", choiceInput(slot, choices));
  if (schema.anyOf?.every((variant) => labelOf(variant) !== undefined)) return union(slot, schema.anyOf);
  if (image?.format === "digest" && media_type?.enum && namesOf(schema).length === 2) {
    return single("image or PDF", imageInput(slot, media_type.enum));
  }
  switch (others.length === 0 && type) {
    case "string":
      return single(
        (schema.format ?? "text") + range(schema.minLength, schema.maxLength, " long"),
        textInput(slot),
      );
    case "integer":
    case "number":
      return single(type + range(schema.minimum, schema.maximum), numberInput(slot));
    case "boolean":
      return single("", choiceInput(slot, [true, false]));
    case "array":
      return group(slot, `list${range(schema.minItems, schema.maxItems)}`, list(slot));
    case "object":
      if (namesOf(schema).length > 0) return group(slot, "", members(schema, namesOf(schema), initial));
  }
  return single("JSON", jsonInput(!isOptional, initial));
}

/** @type {(least: number | undefined, most: number | undefined, unit?: string) => string} */
function range(least, most, unit = "") {
  if (least === undefined) return most === undefined ? "" : `, at most ${most}${unit}`;
  return most === undefined ? `, at least ${least}${unit}` : `, ${least} to ${most}${unit}`;
}

/** @type {(slot: Slot, kind: string) => Child} */
function caption({ label, isOptional }, kind) {
  const remark = [kind, isOptional && "optional"].filter(Boolean).join(", ");
  return [label, remark && [" ", h("span", { class: "kind" }, remark)]];
}

/**
 * Fields under one caption. An optional group has a box to tick.
 * @type {(slot: Slot, kind: string, inner: Field) => Field}
 */
function group(slot, kind, inner) {
  const isGiven = !slot.isOptional || (slot.initial ?? null) !== null;
  const box = h("input", { type: "checkbox", checked: isGiven });
  const title = slot.isOptional ? h("label", {}, box, caption(slot, kind)) : caption(slot, kind);
  const hint = slot.schema.description && h("p", { class: "hint" }, slot.schema.description);
  const element = h("fieldset", { class: "group" }, h("legend", {}, title), hint, inner.element);
  const update = () => {
    element.disabled = !box.checked;
    inner.element.hidden = !box.checked;
  };
  box.addEventListener("change", update);
  update();
  return { element, read: () => (box.checked ? inner.read() : undefined) };
}

/** @type {(slot: Slot) => Field} */
function list({ label, schema, initial }) {
  const { items: itemSchema = {}, minItems = 0, maxItems = Infinity } = schema;
  /** @type {{field: Field, remove: HTMLButtonElement}[]} */
  const items = [];
  const rows = h("div");
  const more = button(`Add to ${label}`, () => {
    const control = add(undefined).querySelector("input, textarea, select, button");
    if (control instanceof HTMLElement) control.focus();
  });
  const update = () => {
    more.hidden = items.length >= maxItems;
    for (const [n, { field, remove }] of items.entries()) {
      remove.hidden = items.length <= minItems;
      remove.ariaLabel = `Remove ${label} ${n + 1}`;
      // The caption's first text is the item's label.
      const title = field.element.querySelector("label, legend:not(:has(label))");
      const text = [...(title?.childNodes ?? [])].find((node) => node instanceof Text);
      if (text) text.textContent = `${label} ${n + 1}`;
    }
  };
  /** @param {Json | undefined} value */
  function add(value) {
    const made = field({
      label: "item",
      schema: itemSchema,
      isOptional: takesNull(itemSchema),
      initial: value,
    });
    const drop = () => {
      items.splice(items.indexOf(item), 1);
      row.remove();
      update();
      more.focus();
    };
    const item = { field: made, remove: button("Remove", drop, "quiet") };
    const row = rows.appendChild(h("div", { class: "item" }, made.element, item.remove));
    items.push(item);
    update();
    return row;
  }
  for (const value of Array.isArray(initial) ? initial : Array(minItems)) add(value);
  update();
  return { element: h("div", {}, rows, more), read: () => items.map((item) => item.field.read() ?? null) };
}

/** @type {(variant: Schema) => Json | undefined} */
function labelOf(variant) {
  return variant.properties?.[TAG]?.enum?.[0];
}

/** @type {(slot: Slot, variants: Schema[]) => Field} */
function union(slot, variants) {
  const initial = new Map(Object.entries(slot.initial ?? {})).get(TAG);
  const labels = variants.map((variant) => labelOf(variant) ?? null);
  const choice = choiceInput({ ...slot, isOptional: false, initial }, labels);
  const forms = variants.map((variant, n) => {
    const names = namesOf(variant).filter((name) => name !== TAG);
    return members(variant, names, labels[n] === initial ? slot.initial : undefined);
  });
  const chosen = () => forms[labels.indexOf(choice.read() ?? null)];
  const shown = h("div");
  const update = () => fill(shown, chosen()?.element);
  choice.element.addEventListener("change", update);
  update();
  const read = () => Object.assign({ [TAG]: choice.read() ?? null }, chosen()?.read());
  return group(slot, "", { element: h("div", {}, labelled(TAG, choice.element), shown), read });
}
