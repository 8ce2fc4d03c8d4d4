// Redraws the page of a log that is still being written, whenever it has grown.

import { refresh } from "./navigate.js";

const POLL_MILLIS = 500;
/** A refresh may take this long and be repeated at once. */
const QUICK_MILLIS = 300;
/** The rest of its time is followed by a wait this many times as long, to bound the server's load. */
const WAIT_PER_REFRESH = 20;
/** A longer wait is shown, so that an old page does not pass for a current one. */
const UNSTATED_WAIT_MILLIS = 2000;

/** A refresh would cancel the user's own request, or take away what they are using. */
function isInUse() {
  const isSelecting = getSelection()?.type === "Range" && !(document.activeElement instanceof HTMLInputElement);
  return document.hidden || isSelecting || document.querySelector("main[aria-busy], .popover[open], div.selection, figure:focus .readout");
}

/** @returns {Promise<string>} what the badge should say */
async function refreshIfGrown() {
  const { api = "", size } = document.getElementById("live")?.dataset ?? {};
  if (isInUse()) return "paused";
  const summary = await fetch(api).then((response) => response.json()).catch(() => ({}));
  if (!summary.size_bytes) return "not connected";
  if (summary.size_bytes !== Number(size) && !isInUse()) await refresh({ isBackground: true });
  return "live";
}

while (document.getElementById("live")) {
  const started = performance.now();
  const state = await refreshIfGrown();
  const wait = state === "live" ? WAIT_PER_REFRESH * (performance.now() - started - QUICK_MILLIS) : 0;
  const badge = wait > UNSTATED_WAIT_MILLIS ? `redrawn every ${Math.round(wait / 1000)} s` : state;
  document.getElementById("live")?.replaceChildren(badge);
  await new Promise((resolve) => setTimeout(resolve, Math.max(POLL_MILLIS, wait)));
}
