// The playground's state is the scenario's text. Each change goes to the engine, and what comes back is announced.

/**
 * @typedef {object} Panel a part of the page that another script fills
 * @property {string} id
 * @property {string} title the name on its tab
 * @property {"side" | "below"} place beside the run, or under it
 * @property {(element: HTMLElement) => void} mount fills it, once, when the first run is on show
 *
 * @typedef {{task: string, began: number, done: number, cancel: () => void}} Work done is a share, or 0 while that is unknown
 * @typedef {URLSearchParams | {at?: number, from?: number, to?: number}} Viewpoint the keys of a link, or times for the cursor and the stretch to show
 * @typedef {{base?: string, latest?: Edit}} Gesture edits that replace one another, as in a drag
 * @typedef {"opened" | "typed" | "edited" | "undone"} Cause
 */

/** Keys pressed within so many milliseconds of each other are undone together. */
const TYPING_BREAK = 1000;

/** A refused step is not in the text, so its place there tells nothing. @param {string} message */
const withoutStepPath = (message) => message.replace(/^steps\.\d+[\w.-]*: /, "");

/**
 * Its events are "change" when a new run is on show, "text" when the text is another, "status" when
 * work starts, goes on or ends, "cursor" when the cursor moves, "panel" when a tab is chosen, "lesson"
 * when one begins, and "link" when a link has been opened, and has set view.
 */
class Playground extends EventTarget {
  text = "";
  /** @type {RunReply} the last run that succeeded; it is stale if its text is not the present one */
  reply;
  /** @type {Cause} what led to that run */
  cause = "opened";
  /** @type {ErrorReply["error"] | undefined} why the present text has no run */
  error;
  /** @type {Work | undefined} the runs that are under way or waiting */
  working;
  /** @type {Work | undefined} any other request */
  errand;
  /** @type {Player} */
  player;
  /** @type {Panel[]} */
  panels = [];
  /** @type {Record<string, string>} what panels keep in the link */
  view = {};
  /** @type {string[]} */
  past = [];
  /** @type {string[]} */
  future = [];
  #work = new AbortController();
  #queue = Promise.resolve(true);
  #typedAt = -Infinity;
  /** @type {Viewpoint | undefined} for the next run to be shown, if that is of another scenario */
  #look;

  get cursor() {
    return this.player.at;
  }

  get stale() {
    return this.reply?.text !== this.text;
  }

  /** @param {Panel} panel */
  addPanel(panel) {
    this.panels.push(panel);
  }

  /** @param {string} kind @param {() => void} listener */
  on(kind, listener) {
    this.addEventListener(kind, listener);
  }

  /** @param {string} kind */
  announce(kind) {
    this.dispatchEvent(new Event(kind));
  }

  /** Keeps a value in the link, or with "" takes it out. @param {string} key @param {string} value */
  keep(key, value) {
    this.view[key] = value;
    link.saveSoon();
  }

  /** Shows another scenario. It resolves to whether that ran. @param {string} text @param {Viewpoint} look */
  open(text, look = {}) {
    this.#remember();
    this.#look = look;
    return this.#replace(text, "opened");
  }

  /** @param {string} text */
  type(text) {
    if (performance.now() - this.#typedAt > TYPING_BREAK) this.#remember();
    this.#typedAt = performance.now();
    return this.#replace(text, "typed");
  }

  /** An edit that is still being run is the last change, so only that is dropped. */
  async undo() {
    if (this.working && !this.stale) {
      this.cancel();
      return true;
    }
    return this.#travel(this.past, this.future);
  }

  redo() {
    return this.#travel(this.future, this.past);
  }

  runAgain() {
    return this.#replace(this.text, "typed");
  }

  /** Resolves once the changes that were asked for are done. */
  settled() {
    return this.#queue;
  }

  /** Drops all work that is under way or waiting. */
  cancel() {
    this.#work.abort();
    this.#work = new AbortController();
    this.#queue = Promise.resolve(true);
    this.working = undefined;
    this.announce("status");
  }

  /**
   * Has the engine change the text, after the changes before it. It resolves to whether that was done.
   * @param {Edit} edit @param {Gesture} gesture
   */
  apply(edit, gesture = {}) {
    gesture.latest = edit;
    return this.#inTurn(async (signal) => {
      if (gesture.latest !== edit) return false;
      const reply = await this.#run(gesture.base ?? this.text, edit, signal);
      if (!reply) return false;
      if ("error" in reply) {
        notify(this.error ? `First put the scenario's text right: ${this.error.message}` : withoutStepPath(reply.error.message), { bad: true });
        return false;
      }
      if (reply.text !== this.text && this.text === (gesture.base ?? this.text)) this.#remember();
      gesture.base ??= this.text;
      this.#setText(reply.text);
      this.#show(reply, "edited", gesture);
      return true;
    });
  }

  #remember() {
    this.#typedAt = -Infinity;
    this.future = [];
    if (this.text && this.past.at(-1) !== this.text) this.past.push(this.text);
  }

  /** @param {string[]} from @param {string[]} to */
  async #travel(from, to) {
    const text = from.pop();
    if (text === undefined) return false;
    [this.#typedAt, this.#look] = [-Infinity, undefined];
    to.push(this.text);
    return this.#replace(text, "undone");
  }

  /** @param {string} text */
  #setText(text) {
    this.text = text;
    this.announce("text");
  }

  /** @param {string} text @param {Cause} cause */
  #replace(text, cause) {
    this.cancel();
    this.error = undefined;
    this.#setText(text);
    return this.#inTurn(async (signal) => {
      const reply = await this.#run(text, undefined, signal);
      if (!reply) return false;
      if ("error" in reply) this.error = reply.error;
      else this.#show({ ...reply, text }, cause);
      return !this.error;
    });
  }

  /** @param {(signal: AbortSignal) => Promise<boolean>} job it is left out if all work is dropped before its turn */
  #inTurn(job) {
    const { signal } = this.#work;
    const turn = this.#queue.then(async () => {
      try {
        return !signal.aborted && (await job(signal));
      } finally {
        if (!signal.aborted) {
          if (this.#queue === turn) this.working = undefined;
          this.announce("status");
        }
      }
    });
    this.working ??= { task: "Running", began: performance.now(), done: 0, cancel: () => this.cancel() };
    this.announce("status");
    this.#queue = turn;
    return turn;
  }

  /** @param {string} text @param {Edit | undefined} edit @param {AbortSignal} signal @returns {Promise<RunReply | ErrorReply | undefined>} */
  #run(text, edit, signal) {
    return this.#ask({ ask: "run", text, edit }, signal, this.working);
  }

  /**
   * Asks for something other than a run, with its time so far on show. It gives nothing if that fails, which
   * it says, or is cancelled, as it is by the next errand.
   * @template {object} Reply @param {string} task @param {EngineRequest} request @returns {Promise<Reply | undefined>}
   */
  async consult(task, request) {
    const stop = new AbortController();
    this.errand?.cancel();
    dismissNotice(); // of an earlier errand
    const errand = (this.errand = { task, began: performance.now(), done: 0, cancel: () => stop.abort() });
    this.announce("status");
    /** @type {Reply | ErrorReply | undefined} */
    const reply = await this.#ask(request, stop.signal, undefined); // its stages are not known ahead, so a share would mislead
    if (this.errand === errand) this.errand = undefined;
    this.announce("status");
    if (!reply || !("error" in reply)) return reply;
    notify(reply.error.message, { bad: true });
  }

  /**
   * Gives nothing once the signal has aborted, even if the reply was already there.
   * @template Reply @param {EngineRequest} request @param {AbortSignal} signal @param {Work | undefined} work
   * @returns {Promise<Reply | ErrorReply | undefined>}
   */
  async #ask(request, signal, work) {
    const onProgress = (/** @type {unknown} */ done) => {
      if (work && typeof done === "number") work.done = done;
      this.announce("status");
    };
    const reply = await /** @type {Promise<Reply | ErrorReply>} */ (engine.ask(request, { signal, onProgress })).catch(() => undefined);
    return signal.aborted ? undefined : reply;
  }

  /** @param {RunReply} reply @param {Cause} cause @param {Gesture} [gesture] */
  #show(reply, cause, gesture) {
    const look = this.#look;
    [this.reply, this.cause, this.error, this.#look] = [reply, cause, undefined, undefined];
    showRun(reply, look, gesture);
    this.announce("change");
  }
}

const playground = new Playground();
