// A cluster of two servers that allocate until they are stopped. Prints `ready` once both have
// collected garbage.
const cluster = require("node:cluster");
const http = require("node:http");

const WORKERS = 2;

if (cluster.isPrimary) {
  let ready = 0;
  for (let count = 0; count < WORKERS; count++) {
    cluster.fork().on("listening", () => {
      if (++ready === WORKERS) console.log("ready");
    });
  }
} else {
  /** @type {number[][]} */
  const kept = [];
  for (let index = 0; index < 200_000; index++) kept[index % 1000] = new Array(20).fill(index);
  http.createServer((_, response) => response.end(`${kept.length}`)).listen(0, "127.0.0.1");
}
