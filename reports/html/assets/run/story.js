// The explanation and the caption, which follow the cursor.

const CERTAINTIES = {
  seen: "The nodes recorded both this and its cause",
  inferred: "This follows from what the nodes recorded, by the rules of Redis",
  unknown: "What was recorded cannot show the cause",
};

class Story {
  #list = byId("story");
  #told = -1;

  /** @param {GroupRun} run */
  constructor(run) {
    this.run = run;
    this.#list.replaceChildren(...run.group.story.map((finding) => this.#drawFinding(finding)));
  }

  /** @param {Finding} finding */
  #drawFinding({ at, text, repeats, details, setting, advice, certainty, epoch }) {
    const votes = this.run.group.elections.some((election) => election.epoch === epoch);
    return html("li", { "data-at": at },
      html("button", { type: "button", class: "time" }, formatTime(at)),
      html("div", {},
        html("p", {}, text, " ", html("span", { class: `certainty ${certainty}`, "data-tip": CERTAINTIES[certainty] }, certainty), " ",
          repeats && html("span", { class: "muted" }, repeats), " ",
          votes ? html("button", { type: "button", class: "copy", "data-at": at, "data-election": epoch }, "Zoom to its votes") : ""),
        html("ul", {}, ...details.map((detail) => html("li", {}, detail))),
        html("p", { class: "advice" }, setting && html("code", {}, setting), " ", advice)));
  }

  /** @param {number} time */
  follow(time) {
    const told = countUpTo(this.run.group.story, time);
    if (told !== this.#told) this.#markFindings(told);
    this.#told = told;
  }

  /** Marks the latest findings, and scrolls to them unless the reader is in the list. @param {number} count how many are past */
  #markFindings(count) {
    const { story } = this.run.group;
    const items = /** @type {HTMLElement[]} */ ([...this.#list.children]);
    const current = items.filter((_, i) => story[i].at === story[count - 1]?.at);
    for (const item of items) item.ariaCurrent = current.includes(item) ? "step" : null;
    if (!this.#list.matches(":hover")) this.#list.scrollTop = current[0]?.offsetTop ?? 0;
  }
}

/** @param {Moment | undefined} moment the last one @param {number} time */
function drawCaption(moment, time) {
  const age = moment && time > moment.at ? `${formatLength(time - moment.at)} ago: ` : "";
  byId("moment").replaceChildren(html("span", { class: "muted" }, age), moment?.text ?? (time > 0 ? "No key moment so far." : "The run begins."));
}

/** Makes room for the longest caption, up to a few lines, so that what lies below stays put while the cursor moves. @param {Moment[]} moments */
function fitCaptions(moments) {
  const caption = /** @type {HTMLElement} */ (byId("moment").parentElement);
  const longest = moments.reduce((a, b) => (b.text.length > a.text.length ? b : a), { at: 0, text: "" });
  caption.style.minHeight = "";
  drawCaption(longest, longest.at + 10 * SECOND);
  caption.style.minHeight = `min(${caption.getBoundingClientRect().height}px, 3lh)`;
}
