// Shows a plot's values under the pointer, or under a cursor that the arrow keys move.
// It imports nothing, so that a report can hold it inline.

/**
 * @typedef {{x: number, y?: number, lines: string[], href?: string, opens?: {start_ns: number, end_ns: number}}} Reading
 * @typedef {{low: number, high: number, log: boolean}} Axis
 * @typedef {{box: DOMRect, x: Axis, y: Axis, readings: Reading[]}} Panel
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
  if (!parsed.has(figure)) parsed.set(figure, JSON.parse(figure.querySelector("script")?.textContent ?? "[]"));
  const drawing = [...figure.querySelectorAll("svg")].find((svg) => svg.getBoundingClientRect().width > 0);
  const frames = /** @type {SVGElement[]} */ ([...(drawing?.querySelectorAll(".frame") ?? [])]);
  return frames.map((frame, index) => {
    const { low, high, log, yLow, yHigh, yLog } = frame.dataset;
    return {
      box: frame.getBoundingClientRect(),
      x: { low: Number(low), high: Number(high), log: log === "true" },
      y: { low: Number(yLow), high: Number(yHigh), log: yLog === "true" },
      readings: parsed.get(figure)?.[index] ?? [],
    };
  });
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
 * The reading that the cursor is at in this figure.
 * @param {HTMLElement} figure
 * @returns {Reading | undefined}
 */
export function readingAt(figure) {
  return current?.figure === figure ? current.reading : undefined;
}

/**
 * Where a reading is in the window. Only a dot has a height.
 * @param {Panel} panel
 * @param {Reading} reading
 * @returns {{x: number, y?: number}}
 */
function position({ box, x, y }, reading) {
  /** @type {(axis: Axis, value: number) => number} */
  const along = ({ low, high, log }, value) => Math.max(log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low), 0);
  return { x: box.left + along(x, reading.x) * box.width, y: reading.y === undefined ? undefined : box.bottom - along(y, reading.y) * box.height };
}

/**
 * A figure's element of this class, made on first use.
 * @param {HTMLElement} figure
 * @param {string} className
 * @returns {HTMLElement}
 */
export function overlay(figure, className) {
  return figure.querySelector(`div.${className}`) ?? figure.appendChild(Object.assign(document.createElement("div"), { className }));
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
  const aligned = all.filter((other) => other.x.low === panel.x.low && other.x.high === panel.x.high);
  const [top, bottom] = [aligned[0].box.top, aligned[aligned.length - 1].box.bottom];
  const at = position(panel, reading);
  const x = at.x - frame.left;
  Object.assign(overlay(figure, "cursor").style, { left: `${x}px`, top: `${top - frame.top}px`, height: `${bottom - top}px` });
  const ring = Object.assign(overlay(figure, "ring"), { hidden: at.y === undefined });
  Object.assign(ring.style, { left: `${x}px`, top: `${(at.y ?? 0) - frame.top}px` });
  const readout = Object.assign(overlay(figure, "readout"), { role: "status", textContent: reading.lines.join("\n") });
  const left = x + 12 + readout.offsetWidth > frame.width ? x - 12 - readout.offsetWidth : x + 12;
  Object.assign(readout.style, { left: `${Math.max(left, 0)}px`, top: `${panel.box.top - frame.top + 6}px` });
}

function hide() {
  current?.figure.querySelectorAll("div:is(.cursor, .ring, .readout)").forEach((element) => element.remove());
  current = undefined;
}

/**
 * @param {Panel} panel
 * @param {{x: number, y?: number}} point in the window
 * @returns {Reading}
 */
function nearest(panel, point) {
  const distances = panel.readings.map((reading) => {
    const { x, y } = position(panel, reading);
    return Math.hypot(x - point.x, y === undefined || point.y === undefined ? 0 : y - point.y);
  });
  return panel.readings[distances.indexOf(Math.min(...distances))];
}

/** @param {PointerEvent} event */
function follow(event) {
  const figure = figureOf(event);
  const all = figure ? panels(figure) : [];
  const index = all.findIndex(({ box }) => event.clientY >= box.top - 8 && event.clientY <= box.bottom + 8);
  if (!figure || !all[index]?.readings.length) return hide();
  show(figure, index, nearest(all[index], { x: event.clientX, y: event.clientY }));
}

document.addEventListener("pointermove", follow);
document.addEventListener("pointerdown", follow);

// Left and Right step through a panel's readings; Up and Down then move between panels.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") hide();
  const figure = figureOf(event);
  if (!figure || event.altKey || event.metaKey) return;
  const all = panels(figure);
  const at = current?.figure === figure ? current : undefined;
  const readable = [...all.keys()].filter((index) => all[index].readings.length > 0);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const turn = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const other = at && turn ? readable[readable.indexOf(at.panel) + turn] : undefined;
  if (at && other !== undefined) {
    show(figure, other, nearest(all[other], { x: position(all[at.panel], at.reading).x }));
  } else if (step && readable.length > 0) {
    const panel = at?.panel ?? readable[0];
    const { readings } = all[panel];
    const from = at ? readings.indexOf(at.reading) : readings.length >> 1;
    show(figure, panel, readings[Math.min(Math.max(from + step * (event.shiftKey ? 10 : 1), 0), readings.length - 1)]);
  } else {
    return;
  }
  event.preventDefault();
});
