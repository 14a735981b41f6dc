// Completes an `@mention` with the name of a skill or a document.

import { all, element, fetchJson } from "./page.js";

/** @typedef {{name: string, type: string, title: string, description: string}} Mention */

const BEFORE_CARET = /(?<=^|[\s(,;"])@([\p{L}\p{N}_-]*)$/u;

for (const editor of all("[data-mentions]", HTMLElement)) {
  const [area] = all("textarea", HTMLTextAreaElement, editor);
  if (area) complete(editor, area);
}

/**
 * @param {HTMLElement} editor
 * @param {HTMLTextAreaElement} area
 */
function complete(editor, area) {
  const list = element("ul", "suggestions");
  Object.assign(list, { id: "mentions", role: "listbox", ariaLabel: "Mentions", hidden: true });
  editor.append(list);
  area.ariaAutoComplete = "list";
  area.setAttribute("aria-controls", list.id);
  /** @type {Mention[]} */
  let mentions = [];
  let chosen = 0;

  const typed = () => BEFORE_CARET.exec(area.value.slice(0, area.selectionEnd))?.[1];

  /**
   * @param {Mention[]} these
   * @param {number} index
   */
  function show(these, index = 0) {
    [mentions, chosen] = [these, index];
    list.replaceChildren(...mentions.map(option));
    list.hidden = mentions.length === 0;
    area.setAttribute("aria-activedescendant", list.hidden ? "" : `mention-${chosen}`);
  }

  /**
   * @param {Mention} mention
   * @param {number} index
   */
  function option(mention, index) {
    const help = element("span", "help", mention.description || mention.title);
    const accent = mention.type === "skill" ? "skill" : "knowledge";
    const item = element("li", accent, `@${mention.name}`, help);
    Object.assign(item, { id: `mention-${index}`, role: "option" });
    item.ariaSelected = String(index === chosen);
    item.addEventListener("mousedown", (event) => {
      event.preventDefault();
      take(mention);
    });
    return item;
  }

  /** @param {Mention} mention */
  function take({ name }) {
    const [start, end] = [typed(), area.selectionEnd];
    if (start !== undefined) area.setRangeText(`${name} `, end - start.length, end, "end");
    show([]);
  }

  area.addEventListener("blur", () => show([]));
  area.addEventListener("input", async () => {
    const start = typed();
    if (start === undefined) return show([]);
    const address = `${editor.dataset.mentions}?${new URLSearchParams({ typed: start })}`;
    const found = await fetchJson(address, /** @type {Mention[]} */ ([]));
    if (typed() !== start) return;
    show(found);
    placeAtCaret(list, area);
  });
  area.addEventListener("keydown", (event) => {
    const mention = mentions[chosen];
    if (!mention || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: mentions.length - 1 }[event.key];
    if (step !== undefined) show(mentions, (chosen + step) % mentions.length);
    else if (event.key === "Enter" || event.key === "Tab") take(mention);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
}

/**
 * @param {HTMLElement} list
 * @param {HTMLTextAreaElement} area
 */
function placeAtCaret(list, area) {
  const caret = element("span", "", "\u200b");
  const mirror = element("div", "mirror", area.value.slice(0, area.selectionEnd), caret);
  mirror.style.width = `${area.clientWidth + 2}px`;
  list.before(mirror);
  const below = area.offsetTop + caret.offsetTop + caret.offsetHeight - area.scrollTop;
  list.style.top = `${below + 4}px`;
  list.style.left = `clamp(0px, ${caret.offsetLeft}px, 100% - ${list.offsetWidth}px)`;
  mirror.remove();
}
