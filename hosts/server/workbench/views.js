// Which view an address shows.
import { h } from "./dom.js";
import { inbox } from "./inbox.js";
import { process, processes } from "./processes.js";
import { program, programs } from "./programs.js";
import { reports } from "./report.js";
import { run, runs } from "./runs.js";

export const SECTIONS = ["approvals", "processes", "runs", "programs", "evaluations", "applications"];

/** @type {(hash: string) => Place} */
export function placeOf(hash) {
  const [, section, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return {
    section: section || "approvals",
    id: id ? decoded(id) : undefined,
    query: new URLSearchParams(query),
  };
}

/** @type {(text: string) => string} */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @type {(visit: Visit) => Promise<View>} */
export async function viewOf(visit) {
  const { section, id } = visit.place;
  switch (section) {
    case "approvals":
      return inbox(visit);
    case "processes":
      return id === undefined ? processes(visit) : process(visit, id);
    case "runs":
      return id === undefined ? runs(visit) : run(visit, id);
    case "programs":
      return id === undefined ? programs(visit) : program(visit, id);
    case "evaluations":
      return reports(visit, "evaluation", ["Make one with ", h("code", {}, "algal eval"), "."]);
    case "applications":
      return reports(visit, "application", ["Start one with ", h("code", {}, "algal app start"), "."]);
    default:
      throw new Error("The workbench has no such page.");
  }
}
