// Follows links and forms that stay on the page by fetching it and swapping it in, so that a
// change redraws in place while the URL and Back work as they would without a script.

import { swap } from "./swap.js";

/** How often a request is sent to a server that says it is busy. */
const ATTEMPTS = 3;

/** @type {AbortController | undefined} */
let pending;
let shown = location.search;

/**
 * Shows another state of this page. A hash names the part that should be in view.
 * @param {URL} url
 * @param {{entry?: "push" | "keep", form?: HTMLFormElement, isBackground?: boolean}} options whether
 *   the history gets a new entry, the form that asked, and whether the user asked for nothing
 */
export async function go(url, { entry = "push", form, isBackground } = {}) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const sent = form && new FormData(form);
  main.ariaBusy = "true";
  try {
    const response = await fetchWithRetries(url, signal);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const content = page.querySelector("main");
    if (response.ok && content) {
      // The server has read what was typed, and says how a link writes it.
      const canonical = new URL(page.querySelector("link[rel=canonical]")?.getAttribute("href") ?? url, url);
      canonical.hash = url.hash;
      if (entry === "push") history.pushState(null, "", canonical);
      shown = location.search;
      swap(main, content, url.hash.slice(1), sent);
      if (!isBackground) showAlert("");
    } else if (response.status === 401) {
      location.assign(url);
    } else if (!isBackground) {
      fail(page.getElementById("problem")?.textContent ?? `The server answered ${response.status}.`);
    }
  } catch {
    if (!signal.aborted && !isBackground) fail("The server cannot be reached.");
  }
  if (!signal.aborted) main.ariaBusy = null;
}

/**
 * Fetches this state of the page again.
 * @param {{isBackground?: boolean}} options
 */
export function refresh(options = {}) {
  return go(new URL(location.pathname + location.search, location.href), { ...options, entry: "keep" });
}

/**
 * @param {URL} url
 * @param {AbortSignal} signal
 * @returns {Promise<Response>}
 */
async function fetchWithRetries(url, signal) {
  for (let attempt = 1; ; attempt++) {
    // After Back, a browser would answer from its cache without asking.
    const response = await fetch(url, { signal, cache: "no-cache", headers: { accept: "text/html" } });
    const seconds = Number(response.headers.get("retry-after"));
    if (!seconds || attempt === ATTEMPTS) return response;
    showAlert(`The server is busy or unavailable. Trying again in ${seconds} s.`);
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

/**
 * Says why the page did not change, and puts its boxes back to what the plots show.
 * @param {string} message
 */
function fail(message) {
  showAlert(message);
  for (const box of document.querySelectorAll("input[data-instant]")) {
    if (box instanceof HTMLInputElement) box.checked = box.defaultChecked;
  }
}

/** @param {string} message nothing, to take the last one away */
export function showAlert(message) {
  const alert = /** @type {HTMLElement} */ (document.getElementById("alert"));
  alert.textContent = message;
  alert.hidden = !message;
}

document.addEventListener("click", (event) => {
  if (event.target === document.getElementById("alert") && getSelection()?.type !== "Range") showAlert("");
  const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
  const plain = event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (plain && href?.startsWith("?") && !event.defaultPrevented) {
    event.preventDefault();
    go(new URL(href, location.href));
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const action = form.getAttribute("action") ?? "#";
  if (form.method === "get" && action.startsWith("#")) {
    event.preventDefault();
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    go(new URL(`?${new URLSearchParams(fields)}${action}`, location.href), { form });
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.hasAttribute("data-instant")) target.form?.requestSubmit();
});

addEventListener("popstate", () => {
  if (location.search !== shown) go(new URL(location.href), { entry: "keep" });
});

// A page from the back-forward cache may show a trace that is deleted, or outlive a sign-in.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.querySelector("main")?.replaceChildren();
  location.reload();
});

// So may a page from the HTTP cache.
const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (navigation?.type === "back_forward" && navigation.transferSize === 0) location.reload();
