// Keeps the list of traces current, and its ticks through searching and paging.

import { refresh, showAlert } from "./navigate.js";

/** @type {Record<string, Set<string>>} the ids under Before and under After */
const ticked = { before: new Set(), after: new Set() };

/** Ticks the boxes on show, and sends the ticks of other pages as hidden fields. */
function showTicks() {
  const form = document.getElementById("pick");
  if (!form) return;
  form.querySelectorAll("input[type=hidden]").forEach((field) => field.remove());
  for (const [name, ids] of Object.entries(ticked)) {
    for (const value of ids) {
      const box = form.querySelector(`[name=${name}][value="${value}"]`);
      if (box instanceof HTMLInputElement) box.checked = true;
      else form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
  }
  const [before, after] = [ticked.before.size, ticked.after.size];
  if (before + after > 0) document.getElementById("ticked")?.replaceChildren(`${before} under Before, ${after} under After.`);
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.form?.id === "pick")) return;
  ticked[target.name][target.checked ? "add" : "delete"](target.value);
  showTicks();
});

document.addEventListener("swapped", showTicks);

// Back shows a stored copy without asking the server.
const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (navigation?.type === "back_forward" && document.getElementById("traces")) refresh();

const deleted = new URLSearchParams(location.search).get("deleted");
if (deleted && document.getElementById("traces")) {
  showAlert(`Deleted ${deleted}.`);
  history.replaceState(null, "", location.pathname);
}
