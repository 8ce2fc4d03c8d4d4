// Picks from plots: a window length from the curve, and a range of time from the timeline.

import { changed, go } from "./navigate.js";
import { cursorValue, figureOf, overlay, panels } from "./readout.js";

/** A shorter drag, in pixels, is a slip of the hand. */
const SHORTEST_DRAG = 5;

/** @type {{figure: HTMLElement, from: number, pans: boolean} | undefined} */
let drag;

/** @param {Event} event */
function pickWindow(event) {
  const figure = figureOf(event);
  const length = figure?.dataset.action === "pick-window" ? cursorValue(figure) : undefined;
  if (length === undefined) return;
  const [size, unit] = length >= 1e9 ? [1e9, "s"] : length >= 1e6 ? [1e6, "ms"] : length >= 1e3 ? [1e3, "us"] : [1, "ns"];
  go(changed({ section: "worst", window: `${Number((length / size).toPrecision(3))}${unit}` }));
}

/**
 * The range that a drag from one pixel to another asks for.
 * @param {NonNullable<typeof drag>} drag
 * @param {number} to
 * @returns {number[]}
 */
function rangeOf({ figure, from, pans }, to) {
  const [{ box, low, high }] = panels(figure);
  const perPixel = (high - low) / box.width;
  if (pans) {
    const room = Number(figure.closest("[data-duration]")?.getAttribute("data-duration")) - high;
    const shift = Math.min(Math.max((from - to) * perPixel, -low), room);
    return [low + shift, high + shift];
  }
  return [Math.min(from, to), Math.max(from, to)].map((x) => Math.min(Math.max(low + (x - box.left) * perPixel, low), high));
}

document.addEventListener("click", pickWindow);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter") pickWindow(event);
});

document.addEventListener("pointerdown", (event) => {
  const figure = figureOf(event);
  if (figure?.dataset.action === "pick-range" && event.button === 0) {
    drag = { figure, from: event.clientX, pans: event.shiftKey };
    figure.setPointerCapture(event.pointerId);
  }
});

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const left = Math.min(drag.from, event.clientX) - drag.figure.getBoundingClientRect().left;
  Object.assign(overlay(drag.figure, "selection").style, { left: `${left}px`, width: `${Math.abs(event.clientX - drag.from)}px` });
});

for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
  document.addEventListener(ending, (event) => {
    if (!drag) return;
    const [from, to] = rangeOf(drag, event.clientX).map(Math.round);
    const meant = ending === "pointerup" && Math.abs(event.clientX - drag.from) >= SHORTEST_DRAG && from < to;
    overlay(drag.figure, "selection").remove();
    drag = undefined;
    if (meant) go(changed({ from: String(from), to: String(to) }));
  });
}
