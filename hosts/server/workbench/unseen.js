// Characters that a reader would miss or be misled by. The rules are those of the reports, in
// compiler/diagram/src/unseen.rs. A browser does not say which letters join, so fewer joiners pass here.

const CANDIDATE = /<(?=U\+)|[^ -~\t\n]/gu;
const NO_GLYPH = /[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Cs}\p{Z}\p{DI}\u2800\ufffc\u{1d159}]/u;
/** The ideographic space, and the signs that span the digits after them. */
const PRINTED = /[\u3000\u0600-\u0605\u06dd\u070f\u0890\u0891\u08e2\u{110bd}\u{110cd}]/u;
const VIRAMA = "(?:\u094d|\u09cd|\u0a4d|\u0acd|\u0b4d|\u0bcd|\u0c4d|\u0ccd|\u0d4d|\u0dca)";
const JOINS_NEXT =
  "[\u0626\u0628\u062a-\u062e\u0633-\u063f\u0641-\u0647\u0649\u064a\u0678-\u0687\u069a-\u06bf\u06c1\u06cc]";
const JOINS_PREVIOUS = "[\u0622-\u063f\u0641-\u064a\u0678-\u06d3]";
/** Each matches a character that stands where writing needs it. */
const ORDINARY = new RegExp(
  [
    String.raw`\r(?=\n)`,
    String.raw`(?<=${VIRAMA})(?:\u200c|\u200d)|\u200d(?=${VIRAMA})`,
    String.raw`(?<=${JOINS_NEXT})\u200c(?=${JOINS_PREVIOUS})`,
    String.raw`(?<=\p{ExtPict}(?:\ufe0f|\p{EMod})?)\u200d(?=\p{ExtPict})`,
    String.raw`(?<=(?![ -~]|\p{EPres})\p{Emoji})\ufe0f|(?<=[#*0-9])\ufe0f(?=\u20e3)`,
    String.raw`(?<=(?!${NO_GLYPH.source}).)[\u00a0\u202f](?=(?!${NO_GLYPH.source}).)`,
  ].join("|"),
  "uy",
);

/**
 * Cuts text into pieces, of which every second is the code of an unseen character, such as `<U+200B>`.
 * The `<` of a written `<U+` is spelled too, lest it pass for a code.
 * @param {string} text
 * @returns {string[]}
 */
export function spell(text) {
  const pieces = [];
  let done = 0;
  for (const { 0: character, index } of text.matchAll(CANDIDATE)) {
    if (character !== "<" && !isUnseen(text, index, character)) continue;
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    pieces.push(text.slice(done, index), `<U+${code}>`);
    done = index + character.length;
  }
  return [...pieces, text.slice(done)];
}

/** @type {(text: string, index: number, character: string) => boolean} */
function isUnseen(text, index, character) {
  ORDINARY.lastIndex = index;
  return NO_GLYPH.test(character) && !PRINTED.test(character) && !ORDINARY.test(text);
}
