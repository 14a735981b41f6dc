// A link with `data-dialog` opens the small form that it leads to over this page.

import { element, fetchPage, partOf } from "./page.js";

document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || event.ctrlKey || event.metaKey) return;
  if (link.matches("dialog [data-close]")) {
    event.preventDefault();
    link.closest("dialog")?.close();
  } else if (link.matches("[data-dialog]")) {
    event.preventDefault();
    const back = new URLSearchParams({ back: location.pathname + location.search });
    const { page } = await fetchPage(`${link.href}?${back}`);
    const dialog = element("dialog", "", partOf(page, "dialog"));
    dialog.ariaLabel = page.title;
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
  }
});
