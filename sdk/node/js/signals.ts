// One listener on a signal for all the jobs that share it, since Node warns of a leak at the eleventh.

const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `stop` if the signal aborts, until the function that this gives is called. */
export function onAbort(signal: AbortSignal, stop: () => void): () => void {
  const stops = watchers.get(signal) ?? new Set();
  if (stops.size === 0) {
    watchers.set(signal, stops);
    signal.addEventListener("abort", stopAll);
  }
  stops.add(stop);
  return () => {
    stops.delete(stop);
    if (stops.size === 0) signal.removeEventListener("abort", stopAll);
  };
}

function stopAll(this: AbortSignal): void {
  for (const stop of watchers.get(this) ?? []) stop();
}
