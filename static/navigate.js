// Follows links and forms that stay on the page by fetching it and swapping it in, so that a
// change redraws in place while the URL and Back work as they would without a script.

/** @type {AbortController | undefined} */
let underWay;
let shown = location.search;

/**
 * Shows another state of this page. A hash names the part that should be in view.
 * @param {URL} url
 * @param {"push" | "keep"} entry whether the history gets a new entry
 */
export async function go(url, entry = "push") {
  underWay?.abort();
  const { signal } = (underWay = new AbortController());
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  main.ariaBusy = "true";
  try {
    const response = await fetch(url, { signal, headers: { accept: "text/html" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const content = page.querySelector("main");
    if (response.ok && content) {
      if (entry === "push") history.pushState(null, "", url);
      shown = url.search;
      swap(main, content, url.hash.slice(1));
      complain("");
    } else if (response.status === 401) {
      location.assign(url);
    } else {
      complain(page.getElementById("problem")?.textContent ?? `The server answered ${response.status}.`);
    }
  } catch {
    if (!signal.aborted) complain("The server cannot be reached.");
  }
  if (!signal.aborted) main.ariaBusy = null;
}

/**
 * This page's URL with some parameters changed, opening on the section below the curve.
 * @param {Record<string, string>} changes
 * @returns {URL}
 */
export function changed(changes) {
  const parameters = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) parameters.set(name, value);
  return address(parameters, "#detail");
}

/**
 * @param {URLSearchParams} parameters
 * @param {string} hash
 * @returns {URL}
 */
function address(parameters, hash) {
  return new URL(`?${parameters.toString().replaceAll("%2C", ",")}${hash}`, location.href);
}

/** @param {string} message nothing, to take the last one away */
function complain(message) {
  const alert = /** @type {HTMLElement} */ (document.getElementById("alert"));
  alert.textContent = message;
  alert.hidden = !message;
}

/**
 * Replaces the content, keeping the focus, and keeping the card in use where it is on the screen.
 * @param {HTMLElement} main
 * @param {Element} content
 * @param {string} target the id of the part to bring into view
 */
function swap(main, content, target) {
  const focused = document.activeElement?.id ?? "";
  const anchor = document.activeElement?.closest("section[id]")?.id || target;
  const top = () => document.getElementById(anchor)?.getBoundingClientRect().top ?? 0;
  const before = top();
  // A parser without scripting makes the content of <noscript> real.
  content.querySelectorAll("noscript").forEach((element) => element.remove());
  main.replaceChildren(...content.childNodes);
  scrollBy(0, top() - before);
  document.getElementById(focused)?.focus({ preventScroll: true });
  const part = document.getElementById(target);
  const place = part?.getBoundingClientRect().top ?? 0;
  if (place < -innerHeight / 3 || place > innerHeight / 2) part?.scrollIntoView();
}

/**
 * A form's fields as the server writes them: lists joined by commas, and blanks left out.
 * @param {HTMLFormElement} form
 * @returns {URLSearchParams}
 */
function fields(form) {
  const data = new FormData(form);
  const parameters = new URLSearchParams();
  for (const name of new Set(data.keys())) {
    const values = data.getAll(name).map(String).filter(Boolean);
    if (name === "side") values.forEach((value) => parameters.append(name, value));
    else if (values.length > 0 || name === "include") parameters.set(name, values.join(","));
  }
  return parameters;
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const plain = event.button === 0 && !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (link && plain && link.pathname === location.pathname && link.getAttribute("href")?.includes("?")) {
    event.preventDefault();
    go(new URL(link.href));
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.hasAttribute("action")) {
    event.preventDefault();
    go(address(fields(form), ""));
  }
});

document.addEventListener("change", (event) => {
  const form = event.target instanceof Element ? event.target.closest("form") : null;
  if (form?.hasAttribute("data-instant")) form.requestSubmit();
});

addEventListener("popstate", () => {
  if (location.search !== shown) go(new URL(location.href), "keep");
});
