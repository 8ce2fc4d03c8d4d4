// Attaches a request log to the trace on show, whether it is dropped or picked.

import { refresh, showAlert } from "./navigate.js";
import { onDrop, send } from "./send.js";

/** @param {HTMLFormElement} form */
async function attach(form) {
  const fields = new FormData(form);
  const file = /** @type {File} */ (fields.get("file"));
  const query = new URLSearchParams(["format", "started"].map((name) => [name, String(fields.get(name))]));
  query.set("name", file.name);
  const { refusal } = await send("PUT", `${form.dataset.api}?${query}`, file, (words) => showAlert(`${file.name}: ${words}`));
  if (!refusal) return refresh();
  // The form still holds the file, and has the fields that a refusal may ask for.
  showAlert(refusal);
  form.closest("details")?.setAttribute("open", "");
  form.scrollIntoView({ block: "center" });
}

document.addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.target.id === "attach") {
    event.preventDefault();
    attach(event.target);
  }
});

onDrop("attach", (files) => {
  if (files.length !== 1) return showAlert("Drop one request log at a time.");
  const [input, dropped] = [/** @type {HTMLInputElement} */ (document.getElementById("request-file")), new DataTransfer()];
  dropped.items.add(files[0]);
  input.files = dropped.files;
  input.form?.requestSubmit();
});
