// Does a fixed number of steps. Arguments: a function's name; MiB kept; thousands of steps.
const mib = Number(process.argv[3]);
const steps = Number(process.argv[4]) * 1000;

/** Arrays of mixed sizes, of which one in 25 replaces a random entry. */
function cache() {
  let seed = 1;
  const below = (/** @type {number} */ limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const entries = new Array(mib * 1024).fill(null);
  for (let i = 0; i < steps; i++) {
    const buffer = new Array(8 + below(240)).fill(i);
    if (i < entries.length) entries[i] = buffer;
    else if (i % 25 === 0) entries[below(entries.length)] = buffer;
  }
}

/** Maps of strings, of which one in 10 waits in a queue. */
function orders() {
  const queue = new Array(mib * 1100).fill(null);
  for (let i = 0; i < steps; i++) {
    const order = new Map();
    for (let line = 0; line < 8; line++) order.set(`item${line}`, `price${i + line}`);
    if (i % 10 === 0) queue[(i / 10) % queue.length] = order;
  }
}

/** @type {(depth: number) => object} */
const tree = (depth) =>
  depth === 0 ? { left: null, right: null } : { left: tree(depth - 1), right: tree(depth - 1) };

/** Short-lived trees, beside a forest that grows to its size. */
function trees() {
  const forest = new Array(mib * 410).fill(null);
  for (let i = 0; i < steps; i++) {
    if (i % 1000 === 0) tree(13);
    forest[Math.floor((i * forest.length) / steps)] = tree(5);
  }
}

/** Rows that live until their batch of 2,000 is done, beside a table that never changes. */
function batches() {
  const table = Array.from({ length: mib * 1024 }, (_, row) => new Array(120).fill(row));
  let batch = [];
  for (let i = 0; i < steps; i++) {
    if (i % 2000 === 0) batch = [];
    batch.push(table[i % table.length].slice());
  }
}

/** A map of pages, in which one request in 40 stores a new one and evicts the oldest. */
function pages() {
  const stored = new Map();
  for (let i = 0; i < steps; i++) {
    const page = `row ${i}`.repeat(90).toUpperCase();
    if (i < mib * 1000) stored.set(i, page);
    else if (i % 40 === 0) {
      stored.set(mib * 1000 + i / 40, page);
      stored.delete(i / 40 - mib * 25);
    }
  }
}

new Map(Object.entries({ cache, orders, trees, batches, pages })).get(process.argv[2])?.();
