// The scenario's text. A clear textarea lies over a copy of its lines, which bears their numbers and marks.

const editorBox = () => /** @type {HTMLTextAreaElement} */ (byId("yaml"));

function drawLines() {
  const lines = playground.text.split(/\r?\n/);
  const list = byId("yaml-lines");
  const before = new Set([...list.children].map((line) => line.textContent));
  const typed = editorBox().value === playground.text;
  if (!typed) editorBox().value = playground.text;
  const added = new Set(typed ? [] : lines.filter((line) => !before.has(line)));
  const isNew = (/** @type {string} */ line) => added.has(line) && added.size < lines.length / 2; // not of another scenario
  list.replaceChildren(...lines.map((line) => html("li", { class: `${/^\s*#/.test(line) ? "comment" : ""} ${isNew(line) ? "new" : ""}` }, line)));
  list.parentElement?.style.setProperty("--digits", String(String(lines.length).length));
}

/** Scrolls the editor, and not the page, to a line. @param {Element | null | undefined} line */
function revealLine(line) {
  if (!(line instanceof HTMLElement)) return;
  const box = byId("editor");
  box.scrollTop = clamp(box.scrollTop, line.offsetTop + line.offsetHeight + rem() - box.clientHeight, line.offsetTop);
}

/** Scrolls to the top, or past a comment there that would fill the editor. */
function revealBeginning() {
  const [box, top] = [byId("editor"), find("#yaml-lines :not(.comment)")?.offsetTop ?? 0];
  box.scrollTop = top > box.clientHeight / 2 ? top : 0;
}

/** Puts the caret at the end of a line. @param {number} number counted from 1 */
function goToLine(number) {
  showPanel("scenario");
  const end = editorBox().value.split("\n").slice(0, number).join("\n").length;
  editorBox().setSelectionRange(end, end);
  editorBox().focus({ preventScroll: true });
  byId("yaml-lines").children[number - 1]?.scrollIntoView({ block: "nearest" });
}

function showTrouble() {
  const { error, working } = playground;
  if (working) return; // the mark would flicker with each key
  const line = error?.line ?? 0;
  for (const [i, item] of [...byId("yaml-lines").children].entries()) item.classList.toggle("wrong", i + 1 === line);
  editorBox().ariaInvalid = String(Boolean(error));
  byId("trouble").replaceChildren(...(line ? [buttonFor(`Line ${line}`, () => goToLine(line), { class: "time" }), " "] : []), ...(error ? [error.message] : []));
}

function bindEditor() {
  editorBox().addEventListener("input", () => playground.type(editorBox().value));
  playground.on("text", drawLines);
  playground.on("status", showTrouble);
  playground.on("change", () => {
    if (playground.cause === "opened") revealBeginning();
    else revealLine(find("#yaml-lines .new"));
    byId("digest").textContent = playground.reply.digest;
    byId("printed").textContent = playground.reply.shareable;
  });
}
