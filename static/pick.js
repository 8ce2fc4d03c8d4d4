// Picks from plots: a window length, a moment, or a stretch of time. The server gives each figure
// the link to follow, with {x}, {from} and {to} to fill in.

import { go } from "./navigate.js";
import { figureOf, overlay, panels, readingAt } from "./readout.js";

/** A shorter drag, in pixels, is a click. */
const SHORTEST_DRAG = 5;

/** @type {{figure: HTMLElement, from: number, pans: boolean, moved: boolean} | undefined} */
let drag;

/**
 * @param {string} link
 * @param {Record<string, string | number>} values
 */
function follow(link, values) {
  go(new URL(link.replace(/\{(\w+)\}/g, (_, name) => String(values[name])), location.href));
}

/**
 * Three digits and a unit, as a link writes a duration.
 * @param {number} nanos
 * @returns {string}
 */
function duration(nanos) {
  const [size, unit] = nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : nanos >= 1e3 ? [1e3, "us"] : [1, "ns"];
  return `${Number((nanos / size).toPrecision(3))}${unit}`;
}

/** @param {Event} event */
function open(event) {
  const figure = figureOf(event);
  const [link, reading] = [figure?.dataset.click, figure && readingAt(figure)];
  if (!link || !reading || /** @type {Element} */ (event.target).closest("a")) return;
  if (reading.href) return location.assign(reading.href);
  const { start_ns = Math.round(reading.x), end_ns = start_ns } = reading.opens ?? {};
  follow(link, { x: duration(reading.x), from: start_ns, to: end_ns });
}

/**
 * The range that a drag from one pixel to another asks for, in round numbers.
 * @param {NonNullable<typeof drag>} drag
 * @param {number} to
 * @returns {number[]}
 */
function rangeOf({ figure, from, pans }, to) {
  const [{ box, x }] = panels(figure);
  const perPixel = (x.high - x.low) / box.width;
  const step = 10 ** Math.max(Math.floor(Math.log10(perPixel)), 0);
  const round = (/** @type {number} */ time) => Math.round(time / step) * step;
  if (pans) {
    const shift = Math.min(Math.max(round((from - to) * perPixel), -x.low), Number(figure.dataset.duration) - x.high);
    return [x.low + shift, x.high + shift];
  }
  const timeAt = (/** @type {number} */ pixel) => Math.min(Math.max(round(x.low + (pixel - box.left) * perPixel), x.low), x.high);
  return [Math.min(from, to), Math.max(from, to)].map(timeAt);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter") open(event);
});

// In the capturing phase, so that the click that ends a drag follows no link.
document.addEventListener("click", (event) => {
  if (drag?.moved) event.preventDefault();
  else open(event);
  drag = undefined;
}, true);

document.addEventListener("pointerdown", (event) => {
  const figure = figureOf(event);
  drag = figure?.dataset.drag && event.button === 0 ? { figure, from: event.clientX, pans: event.shiftKey, moved: false } : undefined;
});

document.addEventListener("dragstart", (event) => {
  if (drag) event.preventDefault();
});

document.addEventListener("pointermove", (event) => {
  if (!drag || event.buttons !== 1) return;
  const width = Math.abs(event.clientX - drag.from);
  drag.moved ||= width >= SHORTEST_DRAG;
  if (!drag.moved) return;
  drag.figure.setPointerCapture(event.pointerId);
  const left = Math.min(drag.from, event.clientX) - drag.figure.getBoundingClientRect().left;
  Object.assign(overlay(drag.figure, "selection").style, { left: `${left}px`, width: `${width}px` });
});

for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
  document.addEventListener(ending, (event) => {
    if (!drag?.moved) return;
    const [from, to] = rangeOf(drag, event.clientX).map(Math.round);
    overlay(drag.figure, "selection").remove();
    if (ending === "pointerup" && from < to) follow(drag.figure.dataset.drag ?? "", { from, to });
    // After the click that a mouse sends next, and a finger does not.
    setTimeout(() => (drag = undefined));
  });
}
