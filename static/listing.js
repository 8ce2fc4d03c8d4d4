// Keeps the list's ticks through searching, paging and a look at other pages.

import { showAlert } from "./navigate.js";

const KEY = "mmuscope-ticked";

/** @returns {Record<string, string[]>} the ids under Before and under After */
function ticked() {
  return JSON.parse(sessionStorage.getItem(KEY) ?? '{"before": [], "after": []}');
}

/** Ticks the boxes on show, and sends the ticks of other pages as hidden fields. */
function showTicks() {
  const form = document.getElementById("pick");
  if (!(form instanceof HTMLFormElement)) return;
  form.querySelectorAll("input[type=hidden]").forEach((field) => field.remove());
  form.reset();
  const { before, after } = ticked();
  for (const [name, ids] of Object.entries({ before, after })) {
    for (const value of ids) {
      const box = form.querySelector(`[name=${name}][value="${value}"]`);
      if (box instanceof HTMLInputElement) box.checked = true;
      else form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
  }
  const isEmpty = before.length + after.length === 0;
  document.getElementById("ticked")?.replaceChildren(isEmpty ? "" : `${before.length} under Before, ${after.length} under After.`);
  document.getElementById("tick-hint")?.toggleAttribute("hidden", !isEmpty);
  document.getElementById("untick")?.toggleAttribute("hidden", isEmpty);
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.form?.id === "pick")) return;
  const others = ticked()[target.name].filter((id) => id !== target.value);
  sessionStorage.setItem(KEY, JSON.stringify({ ...ticked(), [target.name]: target.checked ? [...others, target.value] : others }));
  showTicks();
});

document.addEventListener("click", ({ target }) => {
  if (target !== document.getElementById("untick")) return;
  sessionStorage.removeItem(KEY);
  showTicks();
});

document.addEventListener("submit", (event) => {
  if (event.target !== document.getElementById("pick")) return;
  if (Object.values(ticked()).some((ids) => ids.length === 0)) {
    event.preventDefault();
    showAlert("Tick at least one trace under Before, and one under After.");
  } else {
    // The next comparison starts afresh, or it would take in these runs unseen.
    sessionStorage.removeItem(KEY);
  }
});

document.addEventListener("swapped", showTicks);
addEventListener("pageshow", showTicks);

// The message of a delete is for once.
if (document.getElementById("deleted")) history.replaceState(null, "", location.pathname);
