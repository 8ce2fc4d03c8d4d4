// Does a fixed number of steps. Arguments: cache, orders or trees; MiB kept; thousands of steps.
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

new Map(Object.entries({ cache, orders, trees })).get(process.argv[2])?.();
