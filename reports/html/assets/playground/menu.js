// The one menu, which opens beside what was clicked, and the one line of notice.

/** @typedef {{label: string, hint?: string, act: () => void}} Choice */

/** @type {{selector: string}} what the menu gives the focus back to; that may be drawn anew meanwhile */
const menuOwner = { selector: "" };

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector));

/** @param {string} label @param {() => void} act @param {Attributes} attributes */
function buttonFor(label, act, attributes = {}) {
  const button = html("button", { type: "button", ...attributes }, label);
  button.addEventListener("click", act);
  return button;
}

/** @param {Choice} choice */
function menuItem({ label, hint = "", act }) {
  const item = buttonFor("", act, { class: "item" });
  item.append(html("b", {}, label), html("span", {}, hint));
  return item;
}

/** A field of the menu, with the button that sends it. @param {string} title @param {HTMLElement} field @param {string} verb @param {(value: string) => void} send */
const menuForm = (title, field, verb, send) => formOf([html("label", {}, title, field), html("button", {}, verb)], field, send);

/** @param {Element[]} parts @param {HTMLElement} field @param {(value: string) => void} send */
function formOf(parts, field, send) {
  const form = html("form", {}, ...parts);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(/** @type {HTMLInputElement} */ (field).value);
  });
  return form;
}

/** @param {string} owner a selector @param {string} title @param {string} subtitle @param {Element[]} parts */
function openMenu(owner, title, subtitle, parts) {
  const menu = byId("menu");
  menuOwner.selector = owner;
  playground.player.pause();
  menu.ariaLabel = `${title} ${subtitle}`;
  menu.replaceChildren(html("h2", {}, title, " ", html("span", { class: "muted" }, subtitle)), ...parts);
  menu.togglePopover(true);
  placeMenu();
  find("#menu :is(button, input)")?.focus({ preventScroll: true });
}

/** Puts it beside a node's card, or under anything else, and within the window. */
function placeMenu() {
  const menu = byId("menu");
  const owner = find(menuOwner.selector) ?? menu;
  const { left, right, top, bottom } = owner.getBoundingClientRect();
  const [x, y] = owner.matches(".card") ? [right + 8, top - 24] : [left, bottom + 4];
  menu.style.setProperty("--x", `${Math.max(Math.min(x, innerWidth - menu.offsetWidth - 24), 8)}px`);
  menu.style.setProperty("--y", `${Math.max(Math.min(y, innerHeight - menu.offsetHeight - 8), 8)}px`);
}

function closeMenu() {
  if (!byId("menu").matches(":popover-open")) return;
  byId("menu").hidePopover();
  find(menuOwner.selector)?.focus({ preventScroll: true });
}

function bindMenu() {
  const menu = byId("menu");
  menu.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the player's keys would move the cursor under the menu
    const stops = /** @type {HTMLElement[]} */ ([...menu.querySelectorAll(".item, summary, label input")]).filter((stop) => stop.checkVisibility());
    const by = event.target instanceof HTMLInputElement && (event.target.type === "number" || event.target.value) ? 0 : { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) stops.at((stops.findIndex((stop) => stop === event.target) + by) % stops.length)?.focus();
    if (event.key === "Escape") closeMenu();
    if (by) event.preventDefault();
  });
  menu.addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && !menu.contains(relatedTarget)) menu.hidePopover();
  });
  menu.addEventListener("toggle", placeMenu, { capture: true });
  playground.on("text", closeMenu);
  playground.on("text", dismissNotice); // it may no longer be true
}

const NOTICE_MILLISECONDS = 7000;
const noticeTimer = { id: 0 };

/** Says what was done or, until it is dismissed, what went wrong. @param {string} text @param {{bad?: boolean}} how */
function notify(text, { bad = false } = {}) {
  const notice = byId("notice");
  if (bad && byId("menu").matches(":popover-open")) { // so that what was typed there can be put right
    find("#menu [role=alert]")?.remove();
    byId("menu").append(html("p", { role: "alert", class: "bad" }, text));
    placeMenu();
    return find("#menu [role=alert]")?.scrollIntoView({ block: "nearest" });
  }
  notice.classList.toggle("trouble", bad);
  notice.replaceChildren(html("span", {}, text), buttonFor("✕", dismissNotice, { "aria-label": "Dismiss", class: "plain" }));
  clearTimeout(noticeTimer.id);
  if (!bad) noticeTimer.id = setTimeout(dismissNotice, NOTICE_MILLISECONDS);
}

function dismissNotice() {
  byId("notice").replaceChildren();
}
