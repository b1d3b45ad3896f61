// The gallery of built-in scenarios.

/** Where the cursor waits in a run with no steps, so that a first act has a calm time before it. */
const FIRST_CURSOR = 5 * SECOND;

/** The gallery begins with these, as they need the least knowledge. */
const FIRST_EXAMPLES = ["crash", "power-off", "slow-master", "split-brain", "split-brain-fenced", "empty-master-returns", "two-sentinels", "vote-split"];

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** Opens a scenario with the cursor on its first step. @param {string} text */
async function openFresh(text) {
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
  const easiestFirst = new Set([...FIRST_EXAMPLES.flatMap((easy) => builtins.filter((builtin) => builtin.name === easy)), ...builtins]);
  const items = [first, ...[...easiestFirst].map((builtin) => ({ label: builtin.name, hint: builtin.description, act: () => open(builtin.name) }))].map(menuItem);
  byId("builtins").replaceChildren(...items);
  byId("builtins").addEventListener("click", ({ target }) => target !== byId("builtins") && dialog("gallery").close());
  byId("examples").addEventListener("click", () => {
    dialog("gallery").showModal();
    if (!matchMedia("(pointer: coarse)").matches) byId("search").focus(); // a phone's keyboard would cover the list
  });
  byId("search").addEventListener("input", () => {
    const words = control("search").value.toLowerCase().split(/\s+/);
    for (const item of items) item.hidden = !words.every((word) => item.textContent?.toLowerCase().includes(word));
  });
  byId("searching").addEventListener("submit", (event) => {
    event.preventDefault();
    items.find((item) => !item.hidden)?.click();
  });
}
