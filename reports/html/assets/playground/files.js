// The reader's own files: dropped or chosen, the report on them, and the download.

/** @typedef {{kind: string, text?: string, title: string, page?: string, scenarios: {name: string, text: string}[]}} FilesAnswer */

/** Files larger than this in all are refused before they are read. */
const MOST_FILE_BYTES = 90 << 20;
const MOST_FILES = 2000;

/** @typedef {{name: string, file: File}} Chosen the name has the folders that it was dropped with */

/** @param {Chosen} chosen @returns {Promise<{name: string, content: string}>} */
const readFile = ({ name, file }) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve({ name, content: String(reader.result).replace(/^data:[^,]*,?/, "") });
  reader.onerror = () => reject(new Error(`${name} cannot be read.`));
  reader.readAsDataURL(file);
});

/** Adds a dropped file, or all the files under a dropped folder but Git's own. @param {FileSystemEntry} entry @param {Chosen[]} found */
async function collect(entry, found) {
  if (found.length > MOST_FILES || entry.name === ".git") return;
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    found.push({ name: entry.fullPath.slice(1), file });
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @returns {Promise<FileSystemEntry[]>} */
  const next = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await next(); batch.length > 0; batch = await next()) for (const child of batch) await collect(child, found);
}

/** @param {DataTransfer} dropped */
async function filesIn(dropped) {
  /** @type {Chosen[]} */
  const found = [];
  const items = [...dropped.items].map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() })); // they are gone after the first await
  for (const { file, entry } of items) {
    if (entry?.isDirectory) await collect(entry, found);
    else if (file) found.push({ name: file.name, file });
  }
  return found;
}

/** @param {Chosen[]} chosen */
async function readFiles(chosen) {
  if (chosen.length === 0) throw new Error("There is no file in that.");
  if (chosen.length > MOST_FILES || chosen.reduce((sum, { file }) => sum + file.size, 0) > MOST_FILE_BYTES) {
    throw new Error(`The page takes up to ${MOST_FILES} files and ${MOST_FILE_BYTES >> 20} MB. Give these to sentsim audit or sentsim postmortem.`);
  }
  return Promise.all(chosen.map(readFile));
}

/** @param {Promise<Chosen[]>} chosen */
async function openFiles(chosen) {
  const files = await chosen.then(readFiles).catch((/** @type {Error} */ failure) => notify(failure.message, { bad: true }));
  const reply = files && (await /** @type {Promise<FilesAnswer | undefined>} */ (playground.consult("Reading your files", { ask: "files", files })));
  if (reply?.page) showReport(reply, reply.page);
  else if (reply?.text) openFresh(reply.text);
}

/** The report stays, so that the reader can come back for another of its scenarios. @param {FilesAnswer} report @param {string} page */
function showReport({ kind, title, scenarios }, page) {
  dismissNotice();
  byId("report-title").textContent = `${{ audit: "Audit of", postmortem: "Post-mortem of" }[kind] ?? "The run in"} ${title}`;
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
    if (picker.files?.length) openFiles(Promise.resolve([...picker.files].map((file) => ({ name: file.name, file }))));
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
    dialog("report").close();
    dialog("gallery").close();
    openFiles(filesIn(event.dataTransfer));
  });
  byId("last-report").addEventListener("click", () => dialog("report").showModal());
  byId("report-open").addEventListener("click", () => openFresh(control("report-scenarios").value));
  byId("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([playground.text], { type: "application/yaml" }));
    html("a", { href, download: `${playground.reply?.name || "scenario"}.yaml` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
