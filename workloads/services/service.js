// A session store. Arguments: PORT LIVE_SESSIONS REPLACED_SESSIONS BLOCK_MS.
const [port, live, replaced, blockMs] = process.argv.slice(2).map(Number);

/** @param {number} id */
const session = (id) => ({
  id: `u${id}`,
  cart: Array.from({ length: 8 }, (_, item) => ({ sku: item + id, tags: [item] })),
});
const sessions = Array.from({ length: live }, (_, id) => session(id));

/** Blocks the event loop, about every four seconds. */
function reloadConfigLater() {
  setTimeout(() => {
    const start = Date.now();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs);
    console.error(`HOLD ${start} ${Date.now()}`);
    reloadConfigLater();
  }, 3000 + Math.random() * 2000);
}
if (blockMs > 0) reloadConfigLater();

require("node:http")
  .createServer((_request, response) => {
    for (let count = 0; count < replaced; count++) {
      const id = Math.floor(Math.random() * live);
      sessions[id] = session(id);
    }
    response.end("ok");
  })
  .listen(port, "127.0.0.1");

// Node writes the end of its trace only on a normal exit.
process.on("SIGTERM", () => process.exit(0));
