// Handles on the timeline's steps, by which they are moved and deleted.

/** A dragged step sticks to the cursor, or to another step, within so many pixels. */
const STICKS_WITHIN = 5;

/** @param {number} index */
const handleSelector = (index) => `:is(#handles, #idle-steps) [data-step="${index}"]`;

/** A round length of time that takes about so many pixels, or fewer. @param {number} pixels */
function roundLength(pixels) {
  const { timeline } = playground.player;
  return Math.max(10 ** Math.floor(Math.log10(timeline.timeAt(pixels) - timeline.timeAt(0))), 1);
}

/** @param {number} time @param {number} grain */
const roundTo = (time, grain) => Math.round(time / grain) * grain;

/** While the engine works, the steps on show may be about to get other numbers. */
const isReady = () => !playground.stale && !playground.working;

class StepHandles {
  #layer = html("div", { id: "handles" });
  /** @type {{index: number, at: number, gesture: Gesture} | undefined} the step that is on the move, and where to */
  #moving;
  #dragged = false;

  bind() {
    byId("timeline").after(this.#layer);
    playground.player.addEventListener("timeline", () => this.#draw());
    playground.on("change", () => this.#offerIdleSteps());
    /** @param {Event} event */
    const stepOf = ({ target }) => {
      const index = target instanceof Element && target.closest("[data-step]")?.getAttribute("data-step");
      return playground.reply.steps.find((step) => String(step.index) === index);
    };
    this.#layer.addEventListener("pointerdown", (down) => {
      const step = stepOf(down);
      this.#dragged = false;
      if (step?.draggable && down.button === 0 && isReady()) this.#drag(step, down);
    });
    this.#layer.addEventListener("click", (click) => {
      const step = stepOf(click);
      if (step && isReady() && !(this.#dragged && click.detail > 0)) this.#openMenu(step);
    });
    this.#layer.addEventListener("keydown", (event) => {
      const [step, by] = [stepOf(event), { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      const deletes = ["Delete", "Backspace"].includes(event.key);
      if (!step || !(by || deletes) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (deletes && isReady()) this.#remove(step);
      else if (by && step.draggable && (isReady() || this.#moving)) this.#nudge(step, (by * roundLength(40)) / (event.shiftKey ? 10 : 1));
    });
  }

  /** A step that never fired is not on the timeline, so it gets its handle in the list of those. */
  #offerIdleSteps() {
    const handles = playground.reply.steps.filter(({ fired }) => !fired).map((step) =>
      buttonFor(`${step.text}…`, () => isReady() && this.#openMenu(step), { "data-step": step.index, "data-tip": "Find it in the text, or delete it" }));
    byId("skipped")?.after(html("p", { id: "idle-steps", class: "scroll" }, ...handles));
  }

  /** Keeps each step's button from one drawing to the next, and with it the focus and a finger's hold. */
  #draw() {
    const { player: { timeline }, reply } = playground;
    if (!timeline) return;
    const drawn = new Set();
    for (const { spans, top, height } of timeline.rows.slice(0, timeline.faultRows)) {
      let taken = timeline.left;
      for (const [i, span] of spans.entries()) {
        const step = reply.steps.find(({ index }) => "step" in span && index === span.step);
        if (!step || span.from < timeline.shown.from) continue;
        const handle = find(`#handles [data-step="${step.index}"]`) ?? this.#layer.appendChild(html("button", { type: "button", "data-step": step.index }));
        if (drawn.has(handle)) continue; // a step that repeats
        drawn.add(handle);
        const left = timeline.x(span.from);
        const room = (spans[i + 1] ? timeline.x(spans[i + 1].from) : timeline.width + timeline.unit / 2) - left;
        const needed = timeline.ruler.width(span.label) + timeline.unit * 1.6;
        const backwards = !spans[i + 1] && room < needed && left - taken > room; // near the end, it reaches back from its time
        handle.textContent = span.label;
        handle.ariaLabel = `Step at ${formatTime(span.from)}: ${span.label}`;
        handle.dataset.tip = `${span.label} at ${formatTime(span.from)}\n${step.draggable ? "Drag to move it. Click for more." : "Click for more."}`;
        handle.classList.toggle("movable", step.draggable);
        handle.classList.toggle("backwards", backwards);
        Object.assign(handle.style, { left: `${left}px`, top: `${top}px`, height: `${height - 1}px`, maxWidth: `${backwards ? left - taken : room}px` });
        taken = left + needed;
      }
    }
    for (const handle of [...this.#layer.children]) if (!drawn.has(handle)) handle.remove();
  }

  /** The run is drawn anew all the way, and one undo takes the whole drag back. @param {ScenarioStep} step @param {PointerEvent} down */
  #drag(step, down) {
    const { player, reply } = playground;
    const moving = { index: step.index, at: step.at, gesture: {} };
    const marks = [player.at, ...reply.steps.map((other) => other.at)].map(Math.round);
    const dragging = new AbortController();
    let done = Promise.resolve(true);
    addEventListener("pointermove", ({ clientX, pointerId }) => {
      if (pointerId !== down.pointerId || (!this.#dragged && Math.abs(clientX - down.clientX) <= SLIP.mouse)) return;
      const { timeline, shown } = player;
      const x = timeline.x(step.at) + clientX - down.clientX;
      const wanted = marks.find((mark) => Math.abs(timeline.x(mark) - x) < STICKS_WITHIN) ?? roundTo(timeline.timeAt(x), roundLength(8));
      const at = clamp(wanted, Math.ceil(shown.from), Math.floor(shown.to) - roundLength(8));
      [this.#dragged, this.#moving] = [true, moving];
      player.pause();
      this.#layer.dataset.to = formatTime(at, roundLength(8));
      this.#layer.style.setProperty("--to", `${timeline.x(at)}px`);
      if (at !== moving.at) done = playground.apply({ move: { index: step.index, at } }, moving.gesture);
      moving.at = at;
    }, { signal: dragging.signal });
    const drop = async () => {
      dragging.abort();
      delete this.#layer.dataset.to;
      await done;
      if (this.#moving === moving) this.#moving = undefined;
      if (!this.#dragged) return;
      this.#focusMoved();
      coach("drag");
    };
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, drop, { signal: dragging.signal });
  }

  /** Keys that come faster than the runs add up. @param {ScenarioStep} step @param {number} by */
  async #nudge(step, by) {
    const moving = (this.#moving ??= { index: step.index, at: step.at, gesture: {} });
    const at = (moving.at = Math.round(clamp(moving.at + by, 0, playground.player.duration - Math.abs(by))));
    await playground.apply({ move: { index: moving.index, at } }, moving.gesture);
    if (moving.at !== at) return;
    this.#moving = undefined;
    const { shown } = playground.player;
    if (at < shown.from || at > shown.to) playground.player.seek(at);
    this.#focusMoved();
  }

  #focusMoved() {
    find(handleSelector(playground.reply.step))?.focus({ preventScroll: true });
  }

  /** @param {ScenarioStep} step */
  async #remove(step) {
    if (!(await playground.apply({ remove: step.index }))) return;
    tell(`Deleted “${step.text}”.`);
    (find("#handles button") ?? byId("undo")).focus({ preventScroll: true });
  }

  /** @param {ScenarioStep} step */
  #openMenu(step) {
    const moveTo = async (/** @type {number} */ at) => (await playground.apply({ move: { index: step.index, at } })) && this.#focusMoved();
    const seconds = html("input", { type: "number", min: 0, step: "any", required: "", value: step.at / SECOND });
    openMenu(handleSelector(step.index), step.text, "", [
      ...(step.draggable ? [
        menuItem({ label: "Move to the cursor", hint: formatTime(actTime()), act: () => (closeMenu(), moveTo(actTime())) }),
        menuForm("At second", seconds, "Move", (value) => moveTo(Math.round(Number(value) * SECOND))),
      ] : []),
      menuItem({ label: "Show in the text", hint: `line ${step.line}`, act: () => (closeMenu(), goToLine(step.line)) }),
      menuItem({ label: "Delete", act: () => (closeMenu(), this.#remove(step)) }),
    ]);
  }
}
