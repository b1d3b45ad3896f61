// Other ways in and out: the built-in examples, the reader's own files, and the download.

/** @typedef {{text?: string, title: string, page?: string, scenarios: {name: string, text: string}[], notes: string[]}} FilesAnswer */

/** Files larger than this in all are refused before they are read. */
const MOST_FILE_BYTES = 64 << 20;
/** Where the cursor waits in a run with no steps, so that a first act has a calm time before it. */
const FIRST_CURSOR = 5 * SECOND;

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** Opens a scenario with the cursor on its first step. @param {string} text */
async function openFresh(text) {
  dismissNotice();
  if (!(await playground.open(text))) return;
  const { reply: { steps }, player } = playground;
  player.seek(steps.length > 0 ? Math.min(...steps.map((step) => step.at)) : Math.min(FIRST_CURSOR, player.duration / 4));
}

/** @param {StartReply} start */
function bindExamples({ name, text, given, builtins }) {
  /** @param {string} builtin */
  const open = async (builtin) => {
    const reply = await /** @type {Promise<{text: string} | undefined>} */ (playground.consult("Opening", { ask: "builtin", name: builtin }));
    if (reply) openFresh(reply.text);
  };
  const first = { label: given ? name : "A healthy cluster", hint: given ? "The scenario that you began with." : "Start again, with nothing broken.", act: () => openFresh(text) };
  const items = [first, ...builtins.map((builtin) => ({ label: builtin.name, hint: builtin.description, act: () => open(builtin.name) }))].map(menuItem);
  byId("builtins").replaceChildren(...items);
  byId("builtins").addEventListener("click", ({ target }) => target !== byId("builtins") && dialog("gallery").close());
  byId("examples").addEventListener("click", () => dialog("gallery").showModal());
  byId("search").addEventListener("input", () => {
    const words = control("search").value.toLowerCase().split(/\s+/);
    for (const item of items) item.hidden = !words.every((word) => item.textContent?.toLowerCase().includes(word));
  });
  byId("search").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // or the same key would press the button that gets the focus back
    items.find((item) => !item.hidden)?.click();
  });
}

/** @param {File} file @returns {Promise<{name: string, content: string}>} */
const readFile = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve({ name: file.name, content: String(reader.result).replace(/^data:[^,]*,?/, "") });
  reader.onerror = () => reject(new Error(`${file.name} cannot be read. If it is a folder, choose the files in it.`));
  reader.readAsDataURL(file);
});

/** @param {File[]} chosen */
async function openFiles(chosen) {
  if (chosen.length === 0) return;
  if (chosen.reduce((sum, file) => sum + file.size, 0) > MOST_FILE_BYTES) {
    return notify(`These files hold more than ${MOST_FILE_BYTES >> 20} MB. Give them to sentsim audit or sentsim postmortem.`, { bad: true });
  }
  const files = await Promise.all(chosen.map(readFile)).catch((/** @type {Error} */ failure) => notify(failure.message, { bad: true }));
  const reply = files && (await /** @type {Promise<FilesAnswer | undefined>} */ (playground.consult("Reading your files", { ask: "files", files })));
  if (reply?.page) showReport(reply, await unpack(reply.page));
  else if (reply?.text) openFresh(reply.text);
}

/** The report stays, so that the reader can come back for another of its scenarios. @param {FilesAnswer} report @param {string} page */
function showReport({ title, scenarios }, page) {
  dismissNotice();
  byId("report-title").textContent = title;
  byId("report-scenarios").replaceChildren(...scenarios.map(({ name, text }) => html("option", { value: text }, name)));
  byId("report-scenarios").hidden = byId("report-open").hidden = scenarios.length === 0;
  find("#report iframe")?.remove();
  byId("report").append(html("iframe", { title, sandbox: "allow-scripts", allow: "clipboard-write *", srcdoc: page }));
  byId("last-report").hidden = false;
  if (!dialog("report").open) dialog("report").showModal();
}

function bindFiles() {
  const picker = /** @type {HTMLInputElement} */ (byId("files"));
  byId("choose-files").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    openFiles([...(picker.files ?? [])]);
    picker.value = ""; // so that the same files can be chosen again
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || (byId("drop").hidden = true));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = true;
    openFiles([...event.dataTransfer.files]);
  });
  byId("last-report").addEventListener("click", () => dialog("report").showModal());
  byId("report-open").addEventListener("click", () => openFresh(control("report-scenarios").value));
  byId("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([playground.text], { type: "application/yaml" }));
    html("a", { href, download: `${playground.reply?.name || "scenario"}.yaml` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
