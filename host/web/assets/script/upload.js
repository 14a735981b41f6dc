// The server keeps nothing between the review of a file and its import, so the page keeps the file.

import { alertOf, all, fetchPage } from "./page.js";

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(".drop input") && target.value) {
    target.form?.requestSubmit();
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !form.matches("[data-upload]")) return;
  // A skill goes on to the builder, which is a page of its own.
  if (new FormData(form).get("as") === "skill") return;
  event.preventDefault();
  if (form.ariaBusy !== "true") send(form);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const [input] = all(".drop input", HTMLInputElement);
    if (!input || !(event instanceof DragEvent)) return;
    event.preventDefault();
    input.form?.classList.toggle("dragged", type === "dragover");
    const file = event.dataTransfer?.files[0];
    if (type === "drop" && file) {
      choose(input, file);
      input.form?.requestSubmit();
    }
  });
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const [input] = all("[type=file]", HTMLInputElement, form);
  const file = input?.files?.[0];
  if (!input || !file) return;
  const limit = Number(input.dataset.maxBytes ?? Infinity);
  if (file.size > limit) {
    return complain(`${file.name} is larger than the limit of ${limit / 2 ** 20} MiB.`);
  }
  form.ariaBusy = "true";
  const request = { method: "POST", body: new FormData(form) };
  const { page, redirect } = await fetchPage(form.action, request);
  form.ariaBusy = "false";
  if (redirect) return location.assign(redirect);
  const main = page.querySelector("main:has([data-upload])");
  if (!main) return complain(page.querySelector("[role=alert]")?.textContent ?? "It failed.");
  document.querySelector("main")?.replaceWith(main);
  document.title = page.title;
  keep(file);
}

/** @param {string} reason */
function complain(reason) {
  document.querySelector("main > [role=alert]")?.remove();
  document.querySelector("main > .heading")?.after(alertOf(reason));
}

/** @param {File} file */
function keep(file) {
  for (const label of all("[data-chosen]", HTMLLabelElement)) {
    if (label.control instanceof HTMLInputElement) choose(label.control, file);
    label.hidden = true;
  }
  for (const image of all("[data-preview]", HTMLImageElement)) {
    const reader = new FileReader();
    reader.addEventListener("load", () => image.setAttribute("src", String(reader.result)));
    reader.readAsDataURL(file);
  }
  all("[name=title]", HTMLInputElement)[0]?.focus();
}

/**
 * @param {HTMLInputElement} input
 * @param {File} file
 */
function choose(input, file) {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  input.files = transfer.files;
}
