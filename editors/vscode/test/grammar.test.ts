// The TextMate grammars, under the tokenizer that VS Code uses.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";
import { EXTENSION, REPOSITORY } from "./repository";

const MARKDOWN = "text.html.markdown";
const FENCES = "markdown.algal.codeblock";
const RULES = "source.algal-datalog";
const grammarFile = (name: string) => readFileSync(path.join(EXTENSION, "syntaxes", name), "utf8");
const GRAMMARS: Record<string, string> = {
  "source.algal": grammarFile("algal.json"),
  [RULES]: grammarFile("datalog.json"),
  [FENCES]: grammarFile("markdown.json"),
  [MARKDOWN]: JSON.stringify({ scopeName: MARKDOWN, patterns: [] }),
};

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner,
    createOnigString,
  })),
  loadGrammar: (scope) => Promise.resolve(parseRawGrammar(GRAMMARS[scope] ?? "", "grammar.json")),
  getInjections: (scope) => (scope === MARKDOWN ? [FENCES] : []),
});

/** Each token with its innermost scope, and whether all that was opened has been closed. */
async function tokenize(text: string, root = "source.algal") {
  const grammar = await registry.loadGrammar(root);
  assert.ok(grammar);
  let state = INITIAL;
  const tokens = text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map((token) => ({
      text: line.slice(token.startIndex, token.endIndex),
      scope: token.scopes.at(-1) ?? "",
    }));
  });
  return { tokens, closed: state.depth === 1 };
}

/** Every token between « and » must have this scope. */
async function check(scope: string, marked: string, root?: string): Promise<void> {
  const { tokens } = await tokenize(marked.replace(/[«»]/g, ""), root);
  const found = tokens.filter((token) => token.scope.startsWith(scope)).map((token) => token.text);
  assert.deepEqual(found, marked.match(/(?<=«)[^»]*/g) ?? [], marked);
}

test("every word of the examples and the library is recognised", async () => {
  const files = ["examples", "stdlib"]
    .flatMap((folder) =>
      readdirSync(path.join(REPOSITORY, folder), { recursive: true, encoding: "utf8" }).map((name) =>
        path.join(REPOSITORY, folder, name),
      ),
    )
    .filter((file) => /\w\.algal$/.test(file));
  assert.ok(files.length > 20);
  for (const file of files) {
    const { tokens, closed } = await tokenize(readFileSync(file, "utf8"));
    const faults = tokens.filter(
      ({ text, scope }) => scope.startsWith("invalid") || (/^(source|meta)/.test(scope) && /\w/.test(text)),
    );
    assert.deepEqual({ file, faults, closed }, { file, faults: [], closed: true });
  }
});

test("keywords are keywords in their place", async () => {
  for (const text of [
    'let a = «generate» "x" «using» b «as» Mail «route» "small" «max_attempts» 2',
    "«repeat» n «from» 1 «as» integer «until» n > 10 «max_rounds» 8 { «yield» -n }",
    '«try» { «approve» "?" «using» a } «catch» error { «sort» «over» x «in» xs «using» x }',
    "«match» kind { bug => 1, «else» => 2 }",
    'test "t" { «answer» a.b «with» fail «expect» !result }',
  ]) {
    await check("keyword.control", text);
  }
  await check("constant.language", "answer a with «fail», «wait», «true»");
});

test("the same words are names elsewhere", async () => {
  await check("keyword.control", "let map = sort(all) + route + repeat + yield - until + approve + expect");
  await check("keyword.control", "«if» try { { from: mail.from, as: 1 } } «else» { answer }");
  await check("storage", "«let» record = min(test, max) + unique(read)");
});

test("types are told from names", async () => {
  const primitive = "support.type.primitive";
  await check(primitive, "record A { name: «name», uri: [«uri»] unique, text: «text»? }");
  await check(primitive, 'read tool t(number: «number», box: «cap» "c") -> A from "t"');
  await check(primitive, "program p() -> [«slug»] { let a: «integer» = { name: name } }");
  await check(
    "entity.name.type",
    "program p(a: [«Mail»]) -> «Sent» { return generate Loud using a as [«Sent»] }",
  );
  await check(
    "entity.name.function",
    "import «a» from x program «p»() { call «a» each «a» over b each c in d }",
  );
});

test("imports, unions and functions", async () => {
  await check("entity.name.type", 'import { «Invoice» as «Bill», total, } from "./t.algal"');
  await check("entity.name.function", 'import {\n  Invoice,\n  «total» as «sum_of»,\n} from "./t.algal"');
  await check("keyword.control", '«import» { total «as» sum_of } «from» "./t.algal"');
  await check("variable.other.enummember", "union A { «refund» { date: date }, «date», «fn» { a: B } }");
  await check("storage.type", "«union» A { a }\n«fn» f(fn: A) -> A { fn(union) + union }");
  await check("entity.name.function", "fn «total»(a: A) -> number { sum(a) }");
});

test("a default is an expression", async () => {
  await check(
    "support.type.primitive",
    "fn f(a: «text» = g({ b: [1, (date)] }), c: «date» = date) -> «date» {}",
  );
  await check("variable.parameter", "program p(«a»: json = { b: 1, c: 2 }, «d»: A = fold over s, x in y) {}");
});

test("optional values and bounds", async () => {
  await check("keyword.operator.optional", "fn f(a: [A«?»]«?») -> A«?» { let b: A«?» = a?.b ?? c }");
  await check("keyword.operator.algal", "a«?.»b «??» c");
  await check("variable.other.property", "a?.«date»?.«assert»");
  await check("storage.modifier", "generate a using unique as [A] «min» 1 «max» 9 «unique»");
});

test("assert is a keyword where a statement begins", async () => {
  for (const text of [
    '{ «assert» x > 0 «else» "no" «yield» x }',
    'let a = b «assert» !assert «else» assert; «assert» "a" == b «else» c',
    '{ «assert»(a || f("}")) «else» b } { «assert» -a < [1][0] «else» b }',
    '  «assert» (a || b)\n    «else» "no"',
    "{ assert(«if» a { b } «else» { c }) } { assert - 1 } { assert[0] } { assert != 1 } { assert }",
    "«if» assert { assert(a) } «else» { assert: assert.b }",
  ]) {
    await check("keyword.control", text);
  }
});

test("the words of a dialogue are keywords only in their place", async () => {
  for (const text of [
    '«agent» "x" «using» agent «tools» [a, tools unattended] «max_turns» 6 «as» Reply',
    "«agent» prompt «using» history «history» history «ensure» !within «else» ensure",
    '«generate» agent «using» { history } «history» [a] «as» text «in» tools «ensure» (a) «else» "b"',
    '«approve» "?" «using» within «within» "48h"',
    "«if» history { tools[0] } «else» { agent(ensure) + within - max_turns }",
  ]) {
    await check("keyword.control", text);
  }
  await check("entity.name.function", "using a tools [«find», «unattended» unattended, // b\n «c»]");
  await check("storage.modifier", "using unattended tools [unattended «unattended»]");
  await check("support.type.primitive", "program p(image: «image») -> [«image»] { return image.image }");
});

test("strings hold escapes and nested code", async () => {
  await check("variable", String.raw`"a \(upper((«b») + "\(«c»)") + «d») e \\(f) // g" + «h»`);
  await check("invalid", String.raw`"\n \u00e9 «\q»"`);
  await check("variable", '"""\n  a "b" """ \\(«c»)\n  """ + «d»');
});

test("half-typed code does not recolour what follows", async () => {
  for (const line of [
    '"open',
    '"open \\(f(',
    "record A { a:",
    "program p(a: text -> text {",
    "union A { a { b:",
    "import { a,",
    'agent "x" using a tools [b,',
    "fn f(a: A = g([",
  ]) {
    const { tokens, closed } = await tokenize(`${line}\nprogram q() -> text { return 1 }`);
    assert.ok(closed, line);
    assert.equal(tokens.find(({ text }) => text === "return")?.scope, "keyword.control.algal", line);
  }
});

test("Markdown fences are highlighted, and end even inside a comment", async () => {
  const page =
    "return\n```algal file=a.algal\n«return» /* open\n```\nreturn\n~~~algal\n\n«if»\n~~~\n```algalc\nif\n```";
  await check("keyword", page, MARKDOWN);
});

test("rules tell relations, variables and atoms apart", async () => {
  await check("entity.name.function", '«down» :- «needs»(S, db, "up(%"), «up». ?- «down».', RULES);
  await check("variable", "p(«S», «_», «_Other», aB) :- q(«S»).", RULES);
  await check("string.unquoted", "p(«db», true, «nullable»).", RULES);
  await check("constant", "p(«-1.5e3», «null», «true»).", RULES);
  await check("comment", 'p("%") :- «% q(X).»\nr(X, «% why»\nY).', RULES);
  assert.ok((await tokenize('p("open, X\n?- p(X).', RULES)).closed);
});
