// Shows a plot's values under the pointer, or under a cursor that the arrow keys move.
// It imports nothing, so that a report can hold it inline.

/**
 * @typedef {{x: number, lines: string[]}} Reading
 * @typedef {{box: DOMRect, low: number, high: number, log: boolean, readings: Reading[]}} Panel
 */

/** @type {WeakMap<HTMLElement, Reading[][]>} */
const parsed = new WeakMap();

/** @type {{figure: HTMLElement, panel: number, reading: Reading} | undefined} */
let current;

/**
 * The panels of whichever drawing of a figure is on show.
 * @param {HTMLElement} figure
 * @returns {Panel[]}
 */
export function panels(figure) {
  if (!parsed.has(figure)) parsed.set(figure, JSON.parse(figure.dataset.readings ?? "[]"));
  const drawing = [...figure.querySelectorAll("svg")].find((svg) => svg.getBoundingClientRect().width > 0);
  const frames = /** @type {SVGElement[]} */ ([...(drawing?.querySelectorAll(".frame") ?? [])]);
  return frames.map((frame, index) => ({
    box: frame.getBoundingClientRect(),
    low: Number(frame.dataset.low),
    high: Number(frame.dataset.high),
    log: frame.dataset.log === "true",
    readings: parsed.get(figure)?.[index] ?? [],
  }));
}

/**
 * The plot that an event happened in.
 * @param {Event} event
 * @returns {HTMLElement | null}
 */
export function figureOf(event) {
  return event.target instanceof Element ? event.target.closest("figure") : null;
}

/**
 * The value on the x axis that the cursor is at in this figure.
 * @param {HTMLElement} figure
 * @returns {number | undefined}
 */
export function cursorValue(figure) {
  return current?.figure === figure ? current.reading.x : undefined;
}

/**
 * @param {Panel} panel
 * @param {number} value
 * @returns {number} pixels from the window's left edge
 */
function place({ box, low, high, log }, value) {
  const along = log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  return box.left + along * box.width;
}

/**
 * A figure's element of this class, made on first use.
 * @param {HTMLElement} figure
 * @param {string} className
 * @returns {HTMLElement}
 */
export function overlay(figure, className) {
  return figure.querySelector(`.${className}`) ?? figure.appendChild(Object.assign(document.createElement("div"), { className }));
}

/**
 * @param {HTMLElement} figure
 * @param {number} index of the panel
 * @param {Reading} reading
 */
function show(figure, index, reading) {
  if (current?.figure !== figure) hide();
  current = { figure, panel: index, reading };
  const all = panels(figure);
  const [panel, frame] = [all[index], figure.getBoundingClientRect()];
  const aligned = all.filter((other) => other.low === panel.low && other.high === panel.high);
  const [top, bottom] = [aligned[0].box.top, aligned[aligned.length - 1].box.bottom];
  const x = place(panel, reading.x) - frame.left;
  Object.assign(overlay(figure, "cursor").style, { left: `${x}px`, top: `${top - frame.top}px`, height: `${bottom - top}px` });
  const readout = Object.assign(overlay(figure, "readout"), { role: "status", textContent: reading.lines.join("\n") });
  const left = x + 12 + readout.offsetWidth > frame.width ? x - 12 - readout.offsetWidth : x + 12;
  Object.assign(readout.style, { left: `${Math.max(left, 0)}px`, top: `${panel.box.top - frame.top + 6}px` });
}

function hide() {
  current?.figure.querySelectorAll(".cursor, .readout").forEach((element) => element.remove());
  current = undefined;
}

/** @param {PointerEvent} event */
function follow(event) {
  const figure = figureOf(event);
  const all = figure ? panels(figure) : [];
  const index = all.findIndex(({ box }) => event.clientY >= box.top - 8 && event.clientY <= box.bottom + 8);
  const panel = all[index];
  if (!figure || !panel?.readings.length) return hide();
  const distance = (/** @type {Reading} */ reading) => Math.abs(place(panel, reading.x) - event.clientX);
  show(figure, index, panel.readings.reduce((best, reading) => (distance(reading) < distance(best) ? reading : best)));
}

document.addEventListener("pointermove", follow);
document.addEventListener("pointerdown", follow);

document.addEventListener("keydown", (event) => {
  const figure = figureOf(event);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape") hide();
  if (!figure || !step || event.altKey || event.metaKey) return;
  const at = current?.figure === figure ? current : undefined;
  const readings = panels(figure)[at?.panel ?? 0]?.readings ?? [];
  const from = at ? readings.indexOf(at.reading) : readings.length >> 1;
  const reading = readings[Math.min(Math.max(from + step * (event.shiftKey ? 10 : 1), 0), readings.length - 1)];
  event.preventDefault();
  if (reading) show(figure, at?.panel ?? 0, reading);
});
