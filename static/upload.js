// Uploads the files that are dropped or picked, showing their progress.

import { go } from "./navigate.js";

/**
 * Sends one trace, and reports on it in a line of its own.
 * @param {string} api
 * @param {File[]} parts
 * @returns {Promise<string | undefined>} its page, unless it was refused
 */
function send(api, parts) {
  const [line, bar, status] = [document.createElement("li"), document.createElement("progress"), document.createElement("small")];
  line.append(parts.map((part) => part.name).join(", "), bar, status);
  document.getElementById("uploads")?.append(line);
  const body = new FormData();
  parts.forEach((part) => body.append("file", part));

  // fetch cannot report an upload's progress.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    Object.assign(bar, { max: total, value: loaded });
    status.textContent = `Uploading: ${Math.floor((100 * loaded) / total)}%`;
  };
  request.upload.onload = () => {
    bar.removeAttribute("value");
    status.textContent = "Reading…";
  };
  return new Promise((resolve) => {
    request.onloadend = () => {
      const page = request.response?.url;
      bar.remove();
      line.className = page ? "" : "failed";
      const failure = request.status ? `The server answered ${request.status}.` : "The file could not be sent. Is it a folder, or is the server gone?";
      status.textContent = page ? "Added." : (request.response?.detail ?? failure);
      resolve(page);
    };
    request.open("POST", api);
    request.responseType = "json";
    request.send(body);
  });
}

/**
 * Opens a single trace at once; after several, or a refusal, shows the list again.
 * @param {File[]} files
 */
async function upload(files) {
  const api = document.getElementById("upload")?.dataset.api;
  if (!api || files.length === 0) return;
  const joined = /** @type {HTMLInputElement} */ (document.getElementById("join")).checked;
  const pages = [];
  for (const parts of joined ? [files] : files.map((file) => [file])) pages.push(await send(api, parts));
  if (pages.length === 1 && pages[0]) return location.assign(pages[0]);
  const lines = [...(document.getElementById("uploads")?.children ?? [])];
  await go(new URL(location.pathname, location.href), "keep");
  document.getElementById("uploads")?.append(...lines);
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.id === "files") {
    upload([...(target.files ?? [])]);
    target.value = "";
  }
});

for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(kind, (event) => {
    const zone = document.getElementById("drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("over", kind === "dragover");
    if (kind === "drop") upload([...(event.dataTransfer?.files ?? [])]);
  });
}
