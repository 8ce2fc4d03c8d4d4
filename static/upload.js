// Uploads the files that are dropped or picked, one after another, showing their progress.

import { refresh } from "./navigate.js";
import { onDrop, send } from "./send.js";

/** What rotation adds to a log's name: `.3`, `.0.current`, `.1.gz`, `-20260301`, or the `.3` of `gc.3.log`. */
const ROTATION_SUFFIX = /(?<=\.[a-z]+)[.-]\d[\d-]*(\.current)?(\.(gz|zst))?$|\.\d+(?=\.log$)/i;

let queue = Promise.resolve();
let unfinished = 0;

/**
 * Queues one trace, and reports on it in a line of its own.
 * @param {string} api
 * @param {File[]} parts
 */
function enqueue(api, parts) {
  const [line, bar, status] = [document.createElement("li"), document.createElement("progress"), document.createElement("small")];
  line.append(parts.map((part) => part.name).join(", "), bar, status);
  status.textContent = "Waiting…";
  document.getElementById("uploads")?.append(line);
  const body = new FormData();
  parts.forEach((part) => body.append("file", part));
  unfinished++;
  queue = queue.then(async () => {
    const { status: code, answer, refusal } = await send("POST", api, body, (words, share) => {
      status.textContent = words;
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    });
    unfinished--;
    bar.remove();
    line.classList.toggle("failed", Boolean(refusal));
    const link = refusal ? "" : Object.assign(document.createElement("a"), { href: answer.url, textContent: answer.name });
    status.replaceChildren(refusal ?? (code === 201 ? "Added as " : "Already stored as "), link);
    // A trace opens by itself only where that hides nothing.
    if ((code === 201 || answer?.name === parts[0].name) && line.parentElement?.children.length === 1 && !document.querySelector("dialog[open]")) location.assign(answer.url);
    else if (unfinished === 0) await refresh();
  });
}

/**
 * Asks whether files are one rotated log.
 * @param {File[]} files
 * @returns {Promise<string>} "join", "apart", or nothing if the question was dismissed
 */
function askToJoin(files) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("rotated"));
  document.getElementById("rotated-names")?.replaceChildren(files.map((file) => file.name).join(", "));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** @param {File[]} files */
async function upload(files) {
  const api = document.getElementById("upload")?.dataset.api ?? "";
  const stem = (/** @type {File} */ file) => file.name.replace(ROTATION_SUFFIX, "");
  const traces = [];
  for (const name of new Set(files.map(stem))) {
    const parts = files.filter((file) => stem(file) === name);
    const choice = parts.length > 1 ? await askToJoin(parts) : "apart";
    if (choice) traces.push(...(choice === "join" ? [parts] : parts.map((part) => [part])));
  }
  traces.forEach((parts) => enqueue(api, parts));
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "files") {
    upload([...(target.files ?? [])]);
    target.value = "";
  }
});

onDrop("upload", upload);

// Leaving would end the uploads, so a link opens in another tab, and anything else asks first.
document.addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a[href^='/']") : null;
  link?.setAttribute("target", unfinished > 0 ? "_blank" : "");
});

addEventListener("beforeunload", (event) => {
  if (unfinished > 0) event.preventDefault();
});
