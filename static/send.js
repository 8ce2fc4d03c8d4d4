// Sends files to the API with their progress, and takes the files that are dropped on a page.

/**
 * @param {string} method
 * @param {string} url
 * @param {FormData | File} body
 * @param {(words: string, share?: number) => void} report
 * @returns {Promise<{status: number, answer?: any, refusal?: string}>}
 */
export function send(method, url, body, report) {
  // fetch cannot report an upload's progress.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => report(`Uploading: ${Math.floor((100 * loaded) / total)}%`, loaded / total);
  request.upload.onload = () => report("Reading…");
  return new Promise((resolve) => {
    request.onloadend = () => {
      const { status, response } = request;
      // A proxy may answer with a page of its own, such as for signing in.
      const failure = status ? `The server answered ${status}, and not as mmuscope does. Reload the page.` : "The file could not be sent. It may be a folder, or the server may be unreachable.";
      resolve(status >= 200 && status < 300 && response ? { status, answer: response } : { status, refusal: response?.detail ?? failure });
    };
    request.open(method, url);
    request.responseType = "json";
    request.send(body);
  });
}

/**
 * Takes the files that are dropped anywhere on a page that has a certain form.
 * @param {string} id the form's
 * @param {(files: File[]) => void} take
 */
export function onDrop(id, take) {
  for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(kind, (event) => {
      if (!document.getElementById(id) || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") take([...event.dataTransfer.files]);
    });
  }
}
