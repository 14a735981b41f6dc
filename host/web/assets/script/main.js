// Every page works without script. These make it quicker to use.

import "./dialog.js";
import "./editor.js";
import "./live.js";
import "./mentions.js";
import "./upload.js";
import { all, fetchJson } from "./page.js";

// The slash key goes to the search box.
document.addEventListener("keydown", (event) => {
  const [search] = all(".search input", HTMLInputElement);
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
  if (event.key === "/" && search && !isTyping) {
    event.preventDefault();
    search.select();
  }
});

// On a phone, the filters would push the cards off the screen.
const narrow = matchMedia("(max-width: 56rem)");
function fold() {
  for (const details of all("[data-folds]", HTMLDetailsElement)) details.open = !narrow.matches;
}
narrow.addEventListener("change", fold);
document.addEventListener("swapped", fold);
fold();

async function showUpdates() {
  const badges = all("[data-update]", HTMLElement);
  const address = badges[0]?.dataset.ask;
  if (!address) return;
  /** @type {string[]} */
  const outdated = await fetchJson(address, []);
  for (const badge of badges) badge.hidden = !outdated.includes(badge.dataset.update ?? "");
}
document.addEventListener("swapped", showUpdates);
showUpdates();
