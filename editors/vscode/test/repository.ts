import * as path from "node:path";

export const EXTENSION = path.resolve(__dirname, "..");
export const REPOSITORY = path.resolve(EXTENSION, "../..");
export const ALGALC = path.resolve(REPOSITORY, process.env.ALGALC ?? "target/debug/algalc");
export const ALGAL = path.join(path.dirname(ALGALC), "algal");
export const TOOLS = path.resolve(REPOSITORY, process.env.ALGAL_TOOLS ?? "target/editor-tools");
