// Where the token is kept: with the tab, until it closes. A new tab is lent the token of one that is open.

const KEY = "algal-token";
const tabs = new BroadcastChannel(KEY);

/** @returns {string | undefined} */
export function keptToken() {
  return sessionStorage.getItem(KEY) ?? undefined;
}

/** @type {(token: string | undefined) => void} */
export function keepToken(token) {
  if (token === undefined) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, token);
}

/**
 * Takes the token out of the address, so that it is neither shown nor copied with a link.
 * @returns {string | undefined}
 */
export function takeTokenFromAddress() {
  const written = /^#token=(.*)/.exec(location.hash)?.[1];
  if (written === undefined) return undefined;
  history.replaceState(null, "", location.pathname);
  return new URLSearchParams(`token=${written.replaceAll("+", "%2B")}`).get("token") ?? undefined;
}

/** @type {(handlers: {lent: (token: string) => void, signedOut: () => void}) => void} */
export function listenToTabs({ lent, signedOut }) {
  tabs.addEventListener("message", ({ data }) => {
    const token = keptToken();
    if (data.wanted && token) tabs.postMessage({ lent: token });
    if (data.lent && !token) lent(data.lent);
    if (data.signedOut && data.signedOut === token) signedOut();
  });
}

/** @returns {void} */
export function askTabsForToken() {
  tabs.postMessage({ wanted: true });
}

/**
 * Otherwise another tab would lend the token back.
 * @returns {void}
 */
export function signOutOtherTabs() {
  tabs.postMessage({ signedOut: keptToken() });
}
