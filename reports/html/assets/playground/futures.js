// Other futures: what else could have followed the cursor, and when the bad outcome became inevitable.

/**
 * internal/playground/futures.go has the same types.
 * @typedef {{future: number, value: string, bad: boolean}} FutureDot future 0 is the run itself
 * @typedef {{key: string, name: string, varies: boolean, bars: {label: string, dots: FutureDot[]}[]}} FuturesChart
 * @typedef {{key: string, name: string}} Outcome
 * @typedef {object} FuturesReply
 * @property {number} at
 * @property {Outcome | null} outcome the bad one
 * @property {Outcome[]} outcomes those that can be asked for
 * @property {string} spread how many futures have it, in words
 * @property {FuturesChart[]} charts
 * @property {Edit[]} edits that open the futures from 1 on
 * @property {string} answer when it became inevitable, in words
 * @property {string} happened at that moment
 * @property {number} [noReturn]
 * @property {Edit} [escape] opens the last future that avoided it
 *
 * @typedef {object} Study one request, and what came of it
 * @property {string} text of the run whose futures they are
 * @property {number} count
 * @property {Map<string, number>} opened the texts that belong to it, with the futures that they show
 * @property {AbortController} [work] while it goes on
 * @property {FuturesReply} [reply] so far
 * @property {string} [ended] why it is not whole
 */

/** Stands for the future that escaped, which is none of the spread. */
const ESCAPE = -1;

class FuturesPanel {
  /** @type {Study | undefined} */
  #study;
  /** The measure that the reader chose. */
  #measure = "";
  #mark = html("div", { id: "no-return", hidden: "" }, html("span", {}, "no return"));

  /** @param {HTMLElement} element */
  mount(element) {
    const usual = find("[data-engine=wasm]") ? 30 : 100; // a run takes some twenty times as long there
    const counts = [30, 100, 300].map((count) => new Option(`${count} futures`, String(count), false, count === usual));
    element.append(
      html("p", { class: "choices" },
        buttonFor("", () => (this.#study?.work ? this.#stop("Cancelled.") : this.#start()), { id: "futures-start", class: "primary" }),
        html("select", { id: "futures-count", "aria-label": "How many" }, ...counts)),
      html("div", { id: "futures-work", class: "muted" },
        html("progress", { id: "futures-progress", "aria-labelledby": "futures-status" }),
        html("p", { id: "futures-status", role: "status" }),
        html("p", {}, "Keep the past up to the cursor, and let chance decide the rest anew.")),
      html("div", { id: "futures-result" },
        html("p", { id: "futures-sentence" }),
        html("p", { class: "choices" },
          html("label", {}, "Rows ", html("select", { id: "futures-measure" })),
          html("label", {}, "Bad outcome ", html("select", { id: "futures-outcome" }, new Option("automatic", "")))),
        html("div", { id: "futures-chart", role: "group", "aria-label": "The futures. Arrow keys move among them, and Enter opens one." }),
        html("p", { id: "futures-legend", class: "muted" }),
        html("div", { id: "futures-answer" },
          html("p", { id: "futures-when" }),
          html("p", { id: "futures-happened", class: "muted" }),
          html("p", { class: "choices" },
            buttonFor("Go to that moment", () => playground.player.seek(this.#study?.reply?.noReturn ?? 0), { id: "futures-go" }),
            buttonFor("Open the last escape", () => this.#open(ESCAPE), { id: "futures-escape" })))));
    byId("timeline").after(this.#mark);
    this.#bind();
    this.#draw();
  }

  #bind() {
    const chart = byId("futures-chart");
    chart.addEventListener("click", ({ target }) => {
      const future = target instanceof Element && target.closest("[data-future]")?.getAttribute("data-future");
      if (future) this.#open(Number(future));
    });
    chart.addEventListener("keydown", moveAmongFutures);
    control("futures-measure").addEventListener("change", () => ((this.#measure = control("futures-measure").value), this.#draw()));
    control("futures-outcome").addEventListener("change", () => this.#askAgain());
    playground.on("cursor", () => this.#drawButton());
    playground.player.addEventListener("timeline", () => this.#drawMark());
    // Opening a future changes the text too, but #open notes that only just after this event.
    playground.on("change", () => setTimeout(() => (this.#shown() === undefined ? this.#stop("The scenario has changed.") : this.#draw())));
  }

  /** The future that the page shows, or nothing if it shows a run that is not of the study. */
  #shown() {
    return this.#study?.opened.get(playground.reply.text);
  }

  #start() {
    playground.player.pause();
    this.#ask(playground.text, new Map([[playground.text, 0]]), this.#from());
  }

  /** The cursor, as the page writes it. A longer run that is pinned lets it pass the end. */
  #from() {
    return Math.floor(Math.min(playground.cursor, playground.player.playback.duration) / MILLISECOND) * MILLISECOND;
  }

  #askAgain() {
    const study = this.#study;
    if (study?.reply) this.#ask(study.text, study.opened, study.reply.at, study.reply);
  }

  /** @param {string} text @param {Study["opened"]} opened @param {number} at @param {FuturesReply} [reply] to show meanwhile */
  async #ask(text, opened, at, reply) {
    this.#study?.work?.abort();
    const [work, count] = [new AbortController(), Number(control("futures-count").value)];
    /** @type {Study} */
    const study = (this.#study = { text, count, opened, work, reply });
    /** @param {FuturesReply} news */
    const onProgress = (news) => {
      if (work.signal.aborted || (study.reply !== reply && news.edits.length === study.reply?.edits.length)) return;
      study.reply = news;
      this.#draw();
    };
    this.#draw();
    const request = { ask: "futures", text, at, count, outcome: control("futures-outcome").value };
    const answer = await /** @type {Promise<FuturesReply | ErrorReply>} */ (engine.ask(request, { signal: work.signal, onProgress })).catch(() => undefined);
    if (!answer || work.signal.aborted) return;
    Object.assign(study, { work: undefined }, "error" in answer ? { ended: answer.error.message } : { reply: answer });
    this.#draw();
  }

  /** @param {string} why */
  #stop(why) {
    const study = this.#study;
    if (study?.work) {
      study.work.abort();
      Object.assign(study, { work: undefined, ended: why });
    }
    this.#draw();
  }

  /** Shows a future in place of the one on show, so that steps do not pile up. @param {number} future */
  async #open(future) {
    const { text, opened, reply } = /** @type {Study} */ (this.#study);
    const edit = future === ESCAPE ? reply?.escape : reply?.edits[future - 1];
    if (playground.stale) return notify("The text has changed, and has not run. Put it right or undo that first.", { bad: true });
    if (future === this.#shown()) return;
    if (!edit) await playground.open(text, playground.player.place());
    else if (await playground.apply(edit, { base: text })) opened.set(playground.text, future);
  }

  #draw() {
    const study = this.#shown() === undefined && !this.#study?.work ? undefined : this.#study;
    const { work, reply, count = 0, ended = "" } = study ?? {};
    const done = reply?.edits.length ?? 0;
    byId("futures-progress").hidden = !work;
    if (done < count) filled(byId("futures-progress"), { value: done / count }, []);
    else byId("futures-progress").removeAttribute("value");
    const task = done < count ? "Running the futures…" : "Looking for the moment of no return…";
    setWords("futures-status", work ? task : ended);
    byId("futures-result").hidden = !reply;
    this.#drawButton();
    this.#drawMark();
    if (reply) this.#drawReply(reply, !work && !ended);
  }

  #drawButton() {
    setWords("futures-start", this.#study?.work ? "Cancel" : `Run from ${formatTime(this.#from())}`);
  }

  /** The moment belongs to the run itself: a future has its own. */
  #drawMark() {
    const [at, { timeline, shown }] = [this.#study?.reply?.noReturn, playground.player];
    this.#mark.hidden = at === undefined || this.#shown() !== 0 || at < shown.from || at > shown.to;
    if (at === undefined) return;
    this.#mark.style.left = `${timeline.x(at)}px`;
    this.#mark.classList.toggle("late", timeline.x(at) > timeline.width / 2);
  }

  /** @param {FuturesReply} reply @param {boolean} whole */
  #drawReply({ outcome, outcomes, spread, charts, answer, happened, noReturn, escape }, whole) {
    const chart = charts.find(({ key }) => key === this.#measure) ?? charts.find(({ varies }) => varies) ?? charts[0];
    offerOnce("futures-measure", charts, 0);
    offerOnce("futures-outcome", outcomes, 1);
    control("futures-measure").value = chart.key;
    byId("futures-sentence").textContent = spread;
    byId("futures-answer").hidden = !whole;
    const lead = noReturn !== undefined ? answer.indexOf(":") + 1 : 0;
    byId("futures-when").replaceChildren(html("b", {}, answer.slice(0, lead)), answer.slice(lead));
    byId("futures-happened").textContent = happened;
    byId("futures-go").hidden = noReturn === undefined;
    byId("futures-escape").hidden = !escape;
    byId("futures-escape").ariaPressed = String(this.#shown() === ESCAPE);
    const key = outcome ? [html("i", { class: "dot bad" }), " has it ", html("i", { class: "dot" }), " does not. "] : [];
    byId("futures-legend").replaceChildren(...key, "Click a future to open it.");
    drawFutures(chart, outcome, this.#shown());
  }
}

/** The same words again would be read out again. @param {string} id @param {string} words */
function setWords(id, words) {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

/** Fills a menu after its first so many options. One that is right is left alone, as it may be open. @param {string} id @param {Outcome[]} choices @param {number} kept */
function offerOnce(id, choices, kept) {
  const options = [...byId(id).querySelectorAll("option")];
  if (options.slice(kept).map(({ value }) => value).join() === choices.map(({ key }) => key).join()) return;
  byId(id).replaceChildren(...options.slice(0, kept), ...choices.map(({ key, name }) => new Option(name, key)));
}

/** @param {FuturesChart} chart @param {Outcome | null} outcome @param {number | undefined} shown */
function drawFutures(chart, outcome, shown) {
  const element = byId("futures-chart");
  const focused = element.contains(document.activeElement) && document.activeElement?.getAttribute("data-future");
  /** @param {FutureDot} dot */
  const drawDot = ({ future, value, bad }) => {
    const name = `${future ? `Future ${future}` : "This run"}: ${chart.name} ${value}${bad ? `, with ${outcome?.name}` : ""}`;
    return html("button", {
      type: "button", class: `${future ? "dot" : "own"}${bad ? " bad" : ""}`, tabindex: -1,
      "data-future": future, "data-tip": name, "aria-label": name, "aria-pressed": String(future === shown),
    }, future ? "" : "this run");
  };
  element.replaceChildren(...chart.bars.map(({ label, dots }) => {
    const [futures, own] = [dots.filter(({ future }) => future), dots.filter(({ future }) => !future)];
    return html("div", { class: "row" },
      html("span", { class: "range" }, label), html("span", { class: "count" }, String(futures.length)),
      html("span", { class: "dots" }, ...[...futures, ...own].map(drawDot)));
  }));
  const stop = find(`#futures-chart [data-future="${focused || shown}"]`) ?? find("#futures-chart button");
  stop?.setAttribute("tabindex", "0");
  if (focused) stop?.focus({ preventScroll: true });
}

/** The chart is one stop for Tab. @param {KeyboardEvent} event */
function moveAmongFutures(event) {
  const from = /** @type {HTMLElement} */ (event.target);
  const all = [...byId("futures-chart").querySelectorAll("button")];
  const firsts = all.filter((dot) => !dot.previousElementSibling);
  const [index, row] = [all.findIndex((dot) => dot === from), firsts.findIndex((dot) => dot.parentElement === from.parentElement)];
  const ways = { ArrowLeft: all[index - 1], ArrowRight: all[index + 1], ArrowUp: firsts[row - 1], ArrowDown: firsts[row + 1], Home: all[0], End: all.at(-1) };
  if (!(event.key in ways) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const to = ways[/** @type {keyof typeof ways} */ (event.key)] ?? from;
  from.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}

playground.addPanel({ id: "futures", title: "Futures", place: "side", mount: (element) => new FuturesPanel().mount(element) });
