// How many processes have stopped with their outcome unknown.
import { get } from "./api.js";
import { keepFresh } from "./live.js";
import { statusOf } from "./parts.js";

/** Sends `change` whenever it may have changed. */
class Uncertain extends EventTarget {
  /** Empty if there are none, and ending in `+` if there are more than were counted. */
  tally = "";

  /** @param {AbortSignal} signal */
  async follow(signal) {
    const load = async () => {
      /** @type {Page & {processes: Standing[]}} */
      const { processes, next } = await get("/v1/processes?status=uncertain&limit=99", signal);
      const { length } = processes.filter((process) => statusOf(process) === "uncertain");
      this.tally = length === 0 ? "" : `${length}${next ? "+" : ""}`;
      this.dispatchEvent(new Event("change"));
    };
    /** @type {(event: ProcessEvent) => boolean} */
    const matters = ({ event }) => ["uncertain", "settled", "recovered", "abandoned"].includes(event);
    keepFresh(signal, { matters, seconds: 15 }, load);
    await load();
  }
}

export const uncertain = new Uncertain();
