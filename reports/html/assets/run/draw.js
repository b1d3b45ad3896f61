// Small helpers for drawing. Text only ever enters the page as text nodes and attribute values.

const MILLISECOND = 1000;
const SECOND = 1000 * MILLISECOND;

/** @typedef {Record<string, string | number>} Attributes */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @template {Element} T @param {T} element @param {Attributes} attributes @param {(Node | string)[]} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {...(Node | string)} children */
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {...(Node | string)} children */
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** Writes a time in seconds, or as its logs do, with the decimals that tell apart times a step apart. @param {number} time @param {number} step */
function formatTime(time, step = MILLISECOND) {
  const decimals = clamp(Math.ceil(-Math.log10(step / SECOND) - 1e-9), 0, 6);
  const clock = logsClock.now;
  if (clock?.lineGap) return `#${Math.floor(time / clock.lineGap)}`;
  if (clock) return new Date((clock.zero + time) / MILLISECOND).toISOString().slice(11, decimals ? 20 + Math.min(decimals, 3) : 19);
  const unit = SECOND / 10 ** decimals;
  return `${((Math.floor(time / unit) * unit) / SECOND).toFixed(decimals)}s`; // cut off, as in a log
}

/** @param {number} length */
function formatLength(length) {
  if (length >= SECOND) return `${(length / SECOND).toFixed(length < 10 * SECOND ? 2 : 1)}s`;
  return `${Number((length / MILLISECOND).toPrecision(3))}ms`;
}

/** Measures and shortens the labels of drawings, which are all in one font. */
class Ruler {
  #context = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

  /** @param {Element} drawing */
  constructor(drawing) {
    const style = getComputedStyle(drawing);
    this.#context.font = `600 ${style.fontSize} ${style.fontFamily}`;
  }

  /** @param {string} text */
  width(text) {
    return this.#context.measureText(text).width;
  }

  /** Drops a label's last phrases until it fits: "replica of m1" becomes "replica". @param {string} label @param {number} room */
  fit(label, room) {
    const phrases = room < 8 ? [] : label.split(/(?= (?:·|a|the|of|on|to|for the|until) )/);
    while (phrases.length > 0 && this.width(phrases.join("")) > room) phrases.pop();
    return phrases.join("");
  }

  /** Drops a text's last words until it fits. @param {string} text @param {number} room */
  clip(text, room) {
    if (this.width(text) <= room) return text;
    const words = text.split(" ").slice(0, 30);
    while (words.length > 0 && this.width(`${words.join(" ")}…`) > room) words.pop();
    return words.length > 0 ? `${words.join(" ")}…` : "";
  }

  /** Cuts the middle out of a name that is too long. @param {string} text @param {number} room */
  shorten(text, room) {
    const width = this.width(text);
    if (width <= room) return text;
    const keep = Math.floor(((text.length * room) / width - 2) / 2);
    return keep < 3 ? "" : `${text.slice(0, keep)}…${text.slice(-keep)}`;
  }
}
