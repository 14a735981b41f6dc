// Guards unsaved text, and inserts the builder's blocks.

import { all } from "./page.js";

for (const form of all("form[data-guard]", HTMLFormElement)) {
  form.addEventListener("input", () => form.toggleAttribute("data-unsaved", true));
  form.addEventListener("submit", () => form.toggleAttribute("data-unsaved", false));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      all("button.primary", HTMLButtonElement, form)[0]?.click();
    }
  });
  addEventListener("beforeunload", (event) => {
    if (form.hasAttribute("data-unsaved")) event.preventDefault();
  });
}

for (const blocks of all("[data-blocks]", HTMLElement)) blocks.hidden = false;

for (const button of all("[data-insert]", HTMLButtonElement)) {
  button.addEventListener("click", () => {
    const [area] = all(".editor textarea", HTMLTextAreaElement);
    if (area) insert(area, button.dataset.insert ?? "");
  });
}

/**
 * Leaves the words that are to be replaced selected.
 * @param {HTMLTextAreaElement} area
 * @param {string} block
 */
function insert(area, block) {
  const isInline = block === "parameter" || block === "mention";
  const lineEnd = `${area.value}\n`.indexOf("\n", area.selectionEnd);
  const at = isInline ? area.selectionEnd : lineEnd;
  const before = area.value.slice(0, at);
  const number = Number([...before.matchAll(/^(\d+)\. /gm)].at(-1)?.[1] ?? 0) + 1;
  const space = /\S$/.test(before) ? " " : "";
  /** @type {Record<string, [string, string, string]>} */
  const blocks = {
    step: [`\n${number}. `, "What to do next", ""],
    parameter: [`${space}{{`, "name", "}}"],
    template: ["\n\n```\n", "The shape of the result", "\n```"],
    example: ["\n\nInput: ", "A request", "\n\nOutput: Its result"],
    mention: [`${space}@`, "", ""],
  };
  const [start, selected, end] = blocks[block] ?? ["", "", ""];
  area.setRangeText(start + selected + end, at, at);
  area.focus();
  area.setSelectionRange(at + start.length, at + start.length + selected.length);
  area.dispatchEvent(new Event("input", { bubbles: true }));
}
