/** Building elements. Text only ever goes in as text nodes, so a name cannot become markup. */

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens to the event of that name
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  put(element, ...children);
  return element;
}

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export function put(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A function that does nothing while its last call is unfinished, as when the server is slow.
 * @template {unknown[]} Arguments
 * @param {(...values: Arguments) => unknown} run
 * @returns {(...values: Arguments) => Promise<void>}
 */
export function once(run) {
  let isBusy = false;
  return async (...values) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await run(...values);
    } finally {
      isBusy = false;
    }
  };
}

/**
 * @param {string} label
 * @param {() => unknown} click
 * @param {Attributes} attributes
 */
export function button(label, click, attributes = {}) {
  return html("button", { type: "button", click: once(() => click()), ...attributes }, label);
}

/**
 * Copy the sheets in art/ into the page. If each `<use>` named a file, browsers would ask the server
 * for it again and again, and draw nothing while the server is out of reach.
 * @returns {Promise<boolean>} whether every sheet arrived
 */
export async function loadDrawings() {
  const load = async (/** @type {string} */ sheet) => {
    const response = await fetch(`art/${sheet}.svg`);
    if (!response.ok) throw new Error(response.statusText);
    const file = new DOMParser().parseFromString(await response.text(), "image/svg+xml");
    const symbols = [...file.querySelectorAll("symbol")];
    for (const symbol of symbols) symbol.id = `${sheet}-${symbol.id}`;
    return symbols;
  };
  const sheets = await Promise.all(["cards", "cast", "icons"].map(load)).catch(() => null);
  if (sheets) put(byId("drawings"), ...sheets.flat());
  return sheets !== null;
}

/**
 * A drawing from one of the sheets in art/.
 * @param {"icons" | "cast"} sheet
 * @param {string} name
 */
export function drawing(sheet, name) {
  const use = svg("use", { href: `#${sheet}-${name}` });
  return svg("svg", { class: sheet, "aria-hidden": "true" }, use);
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function saveFile(name, content) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** @param {string} id one of index.html's */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
