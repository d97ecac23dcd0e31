// JavaScript's values as JSON. `JSON.stringify` would turn NaN into null and a Map into `{}`, and say nothing.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { types } from "node:util";

import { ArgumentError } from "./errors.js";

/** Far past what ALGAL takes, and well within the stack. */
const DEEPEST = 500;
/** Lists that share their items can stand for more than any memory holds. */
const MOST_VALUES = 2 ** 23;

/** The value as JSON text. A member that is undefined is absent. `name` is what an error calls the value. */
export function encode(value: unknown, name: string): string {
  const keys: (string | number)[] = [];
  const holders = new Set<object>();
  let count = 0;

  function refuse(reason: string, isPlaced = true): never {
    const steps = keys.map((key) =>
      /^[a-z_]\w*$/i.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`,
    );
    throw new ArgumentError(`${name}${isPlaced ? steps.join("") : ""} ${reason}`);
  }

  function at(key: string | number, member: unknown): string {
    if (++count > MOST_VALUES) refuse(`holds more than ${MOST_VALUES} values`, false);
    keys.push(key);
    const text = write(member);
    keys.pop();
    return text;
  }

  function write(value: unknown): string {
    switch (typeof value) {
      case "string":
      case "boolean":
        return JSON.stringify(value);
      case "number":
        return Number.isFinite(value) ? String(value) : refuse(`is ${value}, which JSON has no form for`);
      case "bigint":
        return String(Number(value)) === String(value)
          ? String(value)
          : refuse("is an integer that a double cannot hold; give it as text");
      case "object":
        return value === null ? "null" : writeObject(value);
      default:
        return refuse(
          `is ${value === undefined ? "undefined" : `a ${typeof value}`}, which JSON has no form for`,
        );
    }
  }

  function writeObject(value: object): string {
    if (holders.has(value)) refuse("holds itself");
    if (holders.size > DEEPEST) refuse(`is nested more than ${DEEPEST} levels deep`, false);
    holders.add(value);
    const text = writeMembers(value);
    holders.delete(value);
    return text;
  }

  function writeMembers(value: object): string {
    if (Array.isArray(value)) return `[${Array.from(value, (item, index) => at(index, item)).join()}]`;
    if (ArrayBuffer.isView(value)) refuse("is bytes; make an image of them with `project.image`");
    if (types.isDate(value) && Number.isNaN(value.getTime())) refuse("is an invalid date");
    const { toJSON } = value as { toJSON?: unknown };
    if (typeof toJSON === "function") return write(toJSON.call(value));
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind !== "Object") refuse(`is of the class ${kind}, which JSON has no form for`);
    const present = Object.entries(value).filter(([, member]) => member !== undefined);
    return `{${present.map(([key, member]) => `${JSON.stringify(key)}:${at(key, member)}`).join()}}`;
  }

  return write(value);
}

/** A path or a `file:` URL as an absolute path, since the working directory may change. */
export function absolute(path: unknown, name: string, from = "."): string {
  if (path instanceof URL && path.protocol === "file:") return fileURLToPath(path);
  if (typeof path === "string" && path !== "") return resolve(from, path);
  throw new ArgumentError(`${name} must be a path or a file: URL`);
}
