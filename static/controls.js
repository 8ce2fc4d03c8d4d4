// Small comforts: popovers that close, copy buttons, the reader's time zone, and sign-in links.

import { showAlert } from "./navigate.js";

/** @returns {NodeListOf<HTMLDetailsElement>} */
const openPopovers = () => document.querySelectorAll("details.popover[open]");

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  showAlert("");
  for (const popover of openPopovers()) {
    popover.open = false;
    popover.querySelector("summary")?.focus();
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  for (const popover of openPopovers()) popover.open = popover.contains(target);
  const source = target.matches("button.copy") ? target.previousElementSibling : null;
  if (!source) return;
  getSelection()?.selectAllChildren(source);
  // Over plain HTTP there is no clipboard, and the selection has to do.
  const copied = await navigator.clipboard?.writeText(source.textContent ?? "").then(() => true, () => false);
  target.textContent = copied ? "Copied" : "Selected";
});

/** Only the browser knows the reader's zone, so the link to it is finished here. */
function offerLocalZone() {
  const link = document.getElementById("local-zone");
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!link || /^(Etc\/)?(UTC|Unknown)$/.test(zone)) return;
  link.setAttribute("href", link.getAttribute("href") + encodeURIComponent(zone));
  Object.assign(link, { hidden: false, textContent: `Show in ${zone}` });
}

offerLocalZone();
document.addEventListener("swapped", offerLocalZone);

// A server never sees a link's fragment.
const next = document.querySelector("input[name=next]");
if (next instanceof HTMLInputElement && !next.value.includes("#")) next.value += location.hash;
