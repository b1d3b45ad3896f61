// Joins the parts, and opens the first scenario.

function bindHistory() {
  /** @param {boolean} back */
  const travel = (back) => (back ? playground.undo() : playground.redo());
  byId("undo").addEventListener("click", () => travel(true));
  byId("redo").addEventListener("click", () => travel(false));
  // This takes the place of the editor's own undo, which knows nothing of what the engine wrote.
  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const inField = event.target instanceof Element && event.target.matches("dialog *, #menu *, [data-typing]");
    if (!(event.ctrlKey || event.metaKey) || event.altKey || inField || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    travel(key === "z" && !event.shiftKey);
  });
}

function showTitle() {
  const { name, description } = playground.reply;
  document.title = `${name || "scenario"} · sentsim playground`;
  find("h1")?.replaceChildren(name || "scenario");
  find(".facts")?.replaceChildren(description || "sentsim playground");
  find(".facts")?.setAttribute("data-tip", description);
}

async function startPlayground() {
  const player = (playground.player = mountPlayer());
  byId("theme").before(byId("toolbar"));
  player.onNode = (name, element) => {
    if (splitter.picking) splitter.toggle(name);
    else if (element.matches(".card")) openNodeMenu(name);
    else player.toggleOnly(name);
  };
  player.addEventListener("cursor", () => playground.announce("cursor"));
  for (const bind of [bindMenu, bindStatus, bindEditor, bindSettings, bindTabs, bindHistory, bindFiles, coach]) bind();
  splitter.bind();
  new StepHandles().bind();
  new Comparison().bind();
  byId("copy-link").addEventListener("click", link.copy);
  playground.addEventListener("change", mountPanels, { once: true });
  playground.on("change", showTitle);
  playground.on("change", link.saveSoon);

  const start = await /** @type {Promise<StartReply | ErrorReply>} */ (engine.ask({ ask: "start" }));
  if ("error" in start) return byId("starting").replaceChildren(start.error.message);
  bindExamples(start);
  byId("starting").hidden = true;
  byId("bench").hidden = false;
  address.onOpen(link.open);
  await link.open(address.read(), start.text);
}

/** Settles once the first scenario has run, or has failed to. */
Object.assign(window, { ready: startPlayground() });
