// Redraws the page of a log that is still being written, whenever it has grown.

import { refresh } from "./navigate.js";

const POLL_MILLIS = 1000;
/** A refresh is followed by a wait this many times as long, which bounds the server's load. */
const WAIT_PER_REFRESH = 10;

/** @returns {Promise<number>} how long the refresh took, in milliseconds */
async function refreshIfGrown() {
  const { api = "", size } = document.getElementById("live")?.dataset ?? {};
  // A refresh would cancel the user's own request, or take away what they are using.
  const isInUse = () => document.hidden || document.querySelector("main[aria-busy], .popover[open], div.selection, figure:focus .readout, #alert:not([hidden])");
  if (isInUse()) return 0;
  const summary = await fetch(api).then((response) => response.json()).catch(() => ({}));
  if (!summary.size_bytes || summary.size_bytes === Number(size) || isInUse()) return 0;
  const started = performance.now();
  await refresh();
  return performance.now() - started;
}

while (document.getElementById("live")) {
  const took = await refreshIfGrown();
  await new Promise((resolve) => setTimeout(resolve, Math.max(POLL_MILLIS, WAIT_PER_REFRESH * took)));
}
