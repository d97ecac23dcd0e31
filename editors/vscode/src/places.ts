// Finding the files and lines that `algalc` names in what it prints.

export interface Place {
  /** Where it is written in the text. */
  start: number;
  end: number;
  file: string;
  line: string;
  column: string;
}

const ENDING = /\.(?:algal|dl)\b(?::(\d+)(?::(\d+))?)?/g;
/** As on Linux. */
const MAX_PATH = 4096;

/** A path may hold spaces, so only the disk can tell where one starts. The longest that `exists` wins. */
export function places(text: string, exists: (file: string) => boolean): Place[] {
  const found: Place[] = [];
  for (const { index, 0: ending, 1: line = "1", 2: column = "1" } of text.matchAll(ENDING)) {
    const fileEnd = index + (ending.split(":")[0]?.length ?? 0);
    const before = text.slice(Math.max(found.at(-1)?.end ?? 0, fileEnd - MAX_PATH), fileEnd);
    const words = before.slice(before.lastIndexOf("\n") + 1);
    const file = [...words.matchAll(/(?<=^|[\s(`"])\S/g)].map((it) => words.slice(it.index)).find(exists);
    if (file) found.push({ start: fileEnd - file.length, end: index + ending.length, file, line, column });
  }
  return found;
}
