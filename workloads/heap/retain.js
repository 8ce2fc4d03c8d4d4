// Allocates 30 MB a second, each block living for a while, and retains more by a pattern.
//
//     node retain.js leak|steady|cache|wave SECONDS

const [BLOCKS_PER_SECOND, RECENT] = [30_000, 15_000];
const [pattern, seconds] = process.argv.slice(2);

/** @type {Record<string, (seconds: number) => number>} the blocks that are retained by then */
const retained = {
  leak: (now) => 2_000 * now,
  cache: (now) => 50_000 * (1 - Math.exp(-now / 8)),
  wave: (now) => 30_000 + 20_000 * Math.sin(now / 2.5),
  steady: () => 30_000,
};

const block = () => new Array(120).fill(0);
const recent = new Array(RECENT);
/** @type {number[][]} */
const kept = [];
let made = 0;

const timer = setInterval(() => {
  const now = performance.now() / 1000;
  for (; made < now * BLOCKS_PER_SECOND; made++) recent[made % RECENT] = block();
  const wanted = Math.floor(retained[pattern](now));
  while (kept.length < wanted) kept.push(block());
  kept.length = wanted;
  if (now > Number(seconds)) clearInterval(timer);
}, 20);
