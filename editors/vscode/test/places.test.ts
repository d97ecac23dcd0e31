import assert from "node:assert/strict";
import { test } from "node:test";
import { places } from "../src/places";

const FILES = ["main.algal", "my app/main.algal", "a (old)/x.algal.d/my rules.dl", "/tmp/café post/b.algal"];

for (const [printed, ...linked] of [
  ["my app/main.algal", "my app/main.algal"],
  ["failed: signs as Bo (my app/main.algal:19)", "my app/main.algal:19"],
  ["failed: reads main.algal:2 (my app/main.algal:19)", "main.algal:2", "my app/main.algal:19"],
  ["  my app/main.algal:21:10: this expectation is false", "my app/main.algal:21:10"],
  ["   ╭─[ a (old)/x.algal.d/my rules.dl:2:3 ]", "a (old)/x.algal.d/my rules.dl:2:3"],
  ["└─ digest: generate  1  /tmp/café post/b.algal:10", "/tmp/café post/b.algal:10"],
  ["my\napp/main.algal:1 and gone.algal:1 and main.algalx"],
  [`left: "${"word ".repeat(200_000)}"\nmain.algal:1`, "main.algal:1"],
] as [string, ...string[]][]) {
  test(`the links in ${JSON.stringify(printed.slice(0, 60))}`, () => {
    const found = places(printed, (file) => FILES.includes(file));
    assert.deepEqual(
      found.map(({ start, end }) => printed.slice(start, end)),
      linked,
    );
  });
}
