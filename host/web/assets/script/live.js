// A form with `data-live="ID"` is sent as it is typed, and the element ID is taken from the answer.

import { all, fetchPage, partOf } from "./page.js";

const PAUSE_MILLISECONDS = 100;

for (const form of all("form[data-live]", HTMLFormElement)) {
  let latest = new AbortController();
  form.addEventListener("input", () => {
    latest.abort();
    latest = new AbortController();
    setTimeout(refresh, PAUSE_MILLISECONDS, form, latest.signal);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal Aborted by the next key.
 */
async function refresh(form, signal) {
  const [id, action] = [form.dataset.live ?? "", form.getAttribute("action")];
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) body.append(name, String(value));
  const address = action ?? `${location.pathname}?${body}`;
  const { page } = await fetchPage(address, action ? { method: "POST", body, signal } : { signal });
  if (signal.aborted) return;
  document.getElementById(id)?.replaceChildren(...partOf(page, id).childNodes);
  if (!action) history.replaceState(null, "", address);
  document.dispatchEvent(new Event("swapped"));
}
