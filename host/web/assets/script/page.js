// Finding parts of this page, and fetching parts of others.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
export function all(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((it) => (it instanceof type ? [it] : []));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(string | Node)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
export function alertOf(text) {
  const alert = element("p", "notice bad", text);
  alert.role = "alert";
  return alert;
}

/**
 * Where the server cannot be reached, the page says so.
 * @param {string} address
 * @param {RequestInit} [request]
 * @returns {Promise<{page: Document, redirect: string | null}>}
 */
export async function fetchPage(address, request) {
  try {
    const response = await fetch(address, request);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { page, redirect: response.redirected ? response.url : null };
  } catch {
    const page = document.implementation.createHTMLDocument();
    page.body.append(alertOf("The server does not answer. Check that kbdb serve still runs."));
    return { page, redirect: null };
  }
}

/**
 * The part with this id, or else whatever the page has to say instead.
 * @param {Document} page
 * @param {string} id
 * @returns {Element}
 */
export function partOf(page, id) {
  const instead = () =>
    page.querySelector("[role=alert]")?.textContent ?? "Sign in again to go on.";
  return page.getElementById(id) ?? element("div", "", alertOf(instead()));
}

/**
 * @template T
 * @param {string} address
 * @param {T} otherwise What stands in for a failure.
 * @returns {Promise<T>}
 */
export function fetchJson(address, otherwise) {
  return fetch(address)
    .then((response) => (response.ok ? response.json() : otherwise))
    .catch(() => otherwise);
}
