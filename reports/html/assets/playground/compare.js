// Compare: a pinned run under the present one on the timeline, and what differs between them.

/**
 * @typedef {{what: string, pinned: string, now: string}} Difference a side that lacks it is empty
 * @typedef {{settings: Difference[], steps: Difference[]}} CompareReply
 */

/** How a figure changed, such as "+1.200s", and whether that is worse. @param {Figure} [pinned] @param {Figure} [now] */
function changeOf(pinned, now) {
  if (!pinned?.unit || !now?.unit || pinned.value === now.value) return undefined;
  const by = now.value - pinned.value;
  // A wait that outlasted its run is longer than it says, so it may not be the shorter one.
  if ((by > 0 ? pinned : now).atLeast) return undefined;
  const size = now.unit === "ms" ? `${(Math.abs(by) / 1000).toFixed(3)}s` : Math.abs(by).toLocaleString("en");
  const verdict = by > 0 ? "bad" : "good";
  return { kind: now.harm && !now.phase ? verdict : "", label: `${by > 0 ? "▲" : "▼"} ${pinned.atLeast || now.atLeast ? "over " : ""}${size}` };
}

/** The rows for two runs' figures: those of either's summary, and any other that differs. @param {Figure[]} pinned @param {Figure[]} now */
function figureRows(pinned, now) {
  const [longer, shorter] = now.length >= pinned.length ? [now, pinned] : [pinned, now];
  return [...new Set([...longer, ...shorter].map(({ name }) => name))].flatMap((name) => {
    const [before, after] = [pinned, now].map((figures) => figures.find((figure) => figure.name === name));
    const [same, change, phase] = [before?.text === after?.text, changeOf(before, after), (before ?? after)?.phase];
    const news = before && after ? !same : !phase && (before ?? after)?.value;
    if (!news && !before?.headline && !after?.headline) return [];
    return html("tr", { class: [same && "same", phase && "phase"].filter(Boolean).join(" ") },
      html("th", { scope: "row" }, name),
      html("td", {}, before?.text ?? "–"),
      html("td", {}, html("b", {}, after?.text ?? "–")),
      html("td", { class: `change ${change?.kind ?? ""}` }, change?.label ?? (same ? "same" : "")));
  });
}

/** @param {Difference} difference @param {string} absent what to call a side that lacks it */
const differenceRow = ({ what, pinned, now }, absent) => html("tr", {},
  html("th", { scope: "row" }, ...breakable(what)),
  html("td", { class: pinned ? "" : "muted" }, pinned || absent),
  html("td", { colspan: 2, class: now ? "" : "muted" }, now ? html("b", {}, now) : absent));

/** When two runs' logs or steps first differ. It is Infinity if they never do. @param {GroupRun} a @param {GroupRun} b */
function partingOf(a, b) {
  /** @param {{at: number, node?: string, text: string}[][]} lists */
  const first = ([ours, theirs]) => {
    const i = ours.findIndex(({ at, node, text }, i) => at !== theirs[i]?.at || node !== theirs[i].node || text !== theirs[i].text);
    return Math.min(...[ours, theirs].map((list) => list[i < 0 ? ours.length : i]?.at ?? Infinity));
  };
  return Math.min(first([a.log, b.log]), first([a, b].map(({ faults }) => faults.map(({ from, text }) => ({ at: from, text })))));
}

class Comparison {
  /** @type {RunReply | undefined} */
  #pinned;
  /** Ends the work for a pin that another has replaced. */
  #pinning = new AbortController();
  #asking = new AbortController();
  #pin = html("button", { type: "button", id: "pin", "data-tip": "Keep this run, to see what your next changes do to it" }, "Pin to compare");
  #scenario = html("tbody", { id: "compare-scenario" });
  #figures = html("tbody", { id: "compare-figures" });
  #parting = html("p", { id: "compare-parting", class: "muted" });
  #panel = html("section", { id: "compare", class: "panel", "aria-labelledby": "compare-title", hidden: "" },
    html("div", { class: "heading" },
      html("h2", { id: "compare-title" }, "Compare"),
      html("button", { type: "button", id: "swap", "data-tip": "Open the pinned run, and pin this one" }, "Swap"),
      html("button", { type: "button", id: "unpin" }, "Unpin")),
    html("table", {},
      html("thead", {}, html("tr", {}, html("td", {}), ...["pinned", "now", "change"].map((name) => html("th", { scope: "col" }, name)))),
      this.#scenario, this.#figures),
    this.#parting);

  bind() {
    byId("redo").after(this.#pin);
    byId("track").after(this.#panel);
    this.#pin.addEventListener("click", () => {
      if (!playground.reply) return;
      this.#set(playground.reply);
      notify("Pinned. Now change something: the pinned run stays under the timeline.");
    });
    byId("swap").addEventListener("click", () => this.#swap());
    byId("unpin").addEventListener("click", () => {
      this.#set(undefined);
      this.#pin.focus();
    });
    playground.player.addEventListener("run", () => this.#drawFigures());
    playground.on("change", () => (this.#markSummary(), this.#drawScenario()));
    playground.on("lesson", () => this.#set(undefined));
    playground.on("link", () => this.#follow(playground.view.pinned));
  }

  /** @param {RunReply | undefined} reply @param {URLSearchParams} [place] */
  async #set(reply, place) {
    this.#pinning.abort();
    const { signal } = (this.#pinning = new AbortController());
    const redraw = reply || this.#pinned;
    this.#pinned = reply;
    this.#panel.hidden = !reply;
    this.#pin.textContent = reply ? "Pin this instead" : "Pin to compare";
    if (redraw) markFigures("", new Map());
    if (redraw) playground.player.pin(reply?.view, place);
    this.#drawScenario();
    const packed = reply ? await packText(reply.shareable) : "";
    if (!signal.aborted) playground.keep("pinned", packed);
  }

  async #swap() {
    const [pinned, { reply, player }] = [this.#pinned, playground];
    const place = player.place();
    if (pinned && (await playground.open(pinned.text, place))) this.#set(reply, place);
  }

  /** Pins what a link holds. @param {string | undefined} packed */
  async #follow(packed) {
    this.#pinning.abort();
    const { signal } = (this.#pinning = new AbortController());
    if (!packed || !playground.reply) return this.#set(undefined);
    // The link's cursor and zoom may lie past the end of the present run, where only the pinned one reaches.
    const [wanted, reached] = [address.read(), String(playground.player.place())];
    const reply = await unpackText(packed).then((text) => engine.ask({ ask: "run", text }, { signal }))
      .catch(() => ({ error: { message: "the link is damaged, perhaps cut short" } }));
    if (signal.aborted) return;
    if (!("error" in reply)) return this.#set(reply, String(playground.player.place()) === reached ? wanted : undefined);
    notify(`The pinned run cannot be shown: ${reply.error.message}`, { bad: true });
    return this.#set(undefined);
  }

  /** The table is often out of sight, so the summary has the pinned run's figures too. */
  #markSummary() {
    const figures = this.#pinned?.view.figures?.[playground.player.pinnedRun?.group.name ?? ""];
    if (figures) markFigures("pinned", new Map(figures.map(({ name, text }) => [name, text])));
  }

  #drawFigures() {
    this.#markSummary();
    const { run, pinnedRun, playback } = playground.player;
    if (!this.#pinned || !pinnedRun) return;
    const [pinned, now] = [this.#pinned.view.figures?.[pinnedRun.group.name], playground.reply.view.figures?.[run.group.name]];
    const several = playback.groups.length > 1 || pinnedRun.group.name !== run.group.name;
    this.#figures.replaceChildren(
      ...(several ? [differenceRow({ what: "group", pinned: pinnedRun.group.name, now: run.group.name }, "")] : []), ...figureRows(pinned ?? [], now ?? []));
    const at = partingOf(run, pinnedRun);
    this.#parting.replaceChildren(...(at === Infinity ? ["Their steps and logs are the same."]
      : ["Their steps or logs first differ at ", html("button", { type: "button", class: "time", "data-at": at }, formatTime(at)), "."]));
  }

  async #drawScenario() {
    this.#asking.abort();
    const { signal } = (this.#asking = new AbortController());
    if (!this.#pinned) return;
    this.#scenario.ariaBusy = "true";
    /** @type {Promise<CompareReply | ErrorReply>} */
    const asked = engine.ask({ ask: "compare", pinned: this.#pinned.text, text: playground.reply.text }, { signal });
    const reply = await asked.catch(() => undefined); // a later change has aborted it
    if (!reply || signal.aborted) return;
    const note = (/** @type {string} */ words) => [html("tr", {}, html("td", { colspan: 4, class: "muted" }, words))];
    const rows = "error" in reply ? note(reply.error.message)
      : [...reply.settings.map((setting) => differenceRow(setting, "not set")), ...reply.steps.map((step) => differenceRow(step, "no such step"))];
    this.#scenario.replaceChildren(...(rows.length > 0 ? rows : note("The scenarios are alike. Change something, and see here what that does.")));
    this.#scenario.ariaBusy = null;
  }
}
