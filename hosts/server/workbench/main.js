// Signing in and out.
import { authorize, get, messageOf } from "./api.js";
import { fill, form, h, labelled } from "./dom.js";
import { problem } from "./parts.js";
import { shell } from "./shell.js";
import {
  askTabsForToken,
  keepToken,
  keptToken,
  listenToTabs,
  signOutOtherTabs,
  takeTokenFromAddress,
} from "./token.js";

const REFUSED = "The server refused this token. Unless it is given one, it makes a new token at each start.";

let session = new AbortController();

/** @type {(token: string) => Promise<void>} */
async function signIn(token) {
  // No header could carry it.
  if (!/^[ -~]+$/.test(token)) return signOut("That is not a token.");
  session.abort();
  session = new AbortController();
  const { signal } = session;
  keepToken(token);
  authorize(token, () => signal.aborted || signOut(REFUSED));
  const leave = () => {
    signOutOtherTabs();
    signOut();
    // Nothing that was read or typed stays for the next person.
    location.reload();
  };
  try {
    await shell(await get("/v1/me", signal), leave, signal);
  } catch (error) {
    if (signal.aborted) return;
    session.abort();
    askForToken(messageOf(error), token);
  }
}

/** @type {(why?: string) => void} */
function signOut(why) {
  session.abort();
  keepToken(undefined);
  askForToken(why, "");
}

/** @type {(why: string | undefined, value: string) => void} */
function askForToken(why, value) {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  token.value = value;
  const card = form(
    () => signIn(token.value.trim()),
    h("img", { src: "/workbench/icon.svg", alt: "", width: 40, height: 40 }),
    h("h1", {}, "ALGAL workbench"),
    labelled("Token", token, "The server prints one when it starts, or whoever runs it can give you yours."),
    h("button", { class: "primary" }, "Sign in"),
    h("div", { role: "alert" }, why && problem({ message: why })),
  );
  document.title = "Sign in · ALGAL";
  fill(document.body, h("main", { class: "sign-in" }, card));
  token.focus();
}

addEventListener("hashchange", () => {
  const token = takeTokenFromAddress();
  if (token !== undefined) signIn(token);
});
listenToTabs({
  lent: signIn,
  signedOut: () => {
    signOut();
    location.reload();
  },
});

const first = takeTokenFromAddress() ?? keptToken();
if (first === undefined) {
  askForToken(undefined, "");
  askTabsForToken();
} else {
  signIn(first);
}
