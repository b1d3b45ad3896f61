// The player holds where the reader is (group, cursor, zoom and filters) and keeps every part of the page there.

const LEAST_ZOOM = MILLISECOND / 5;
/** At the speed "fit", what the timeline shows plays in this many real milliseconds. */
const FIT_MILLISECONDS = 20_000;
/** The menus whose choice is part of the place, each with its default. */
const MENUS = { messages: "1", speed: "0" };

/**
 * Its events: "run" when it shows another run or group, "timeline" and "cluster" when those have been drawn
 * anew, and "cursor" when the cursor has moved.
 */
class Player extends EventTarget {
  at = 0;
  /** @type {Stretch} */
  shown = { from: 0, to: 0 };
  /** How far the cursor can go. */
  duration = 0;
  /** The node whose messages alone are drawn, if any. */
  only = "";
  /** What a click on a node's card or name does. @type {(name: string, element: Element) => void} */
  onNode = (name) => this.toggleOnly(name);
  /** @type {Playback} */
  playback;
  /** @type {GroupRun} */
  run;
  /** @type {Timeline} */
  timeline;
  /** @type {Playback | undefined} a second run, drawn under the first on the same time axis */
  #pinned;
  /** @type {GroupRun | undefined} its part in the group on show */
  pinnedRun;
  /** @type {Timeline[]} */
  timelines = [];
  #frame = 0;
  /** @type {Message[][]} for each timeline, those that pass the filters */
  #messages = [];
  /** @type {Story} */
  #story;
  #log = new Log();
  /** @type {Cluster} */
  #cluster;

  /** Shows a run: at the given place, or else where the reader is. @param {View} view @param {URLSearchParams} [place] */
  show({ playback, summary, tables }, place = this.place()) {
    restoreLists(playback);
    this.playback = playback;
    logsClock.now = playback.clock;
    // Go's templates have escaped the users' text in these.
    for (const [id, markup] of Object.entries({ summary, tables })) if (markup !== undefined) byId(id).innerHTML = markup;
    byId("group").replaceChildren(...playback.groups.map(({ name }) => html("option", { value: name }, name)));
    byId("groups-menu").hidden = playback.groups.length < 2;
    byId("messages").hidden = playback.real;
    this.goTo(place);
  }

  /** Sets the second run, or takes it away. @param {View | undefined} view @param {URLSearchParams} [place] */
  pin(view, place = this.place()) {
    this.#pinned = view?.playback;
    if (view) restoreLists(view.playback);
    this.goTo(place);
  }

  /** Where the reader is, as the address holds it. What is as at first is left out. */
  place() {
    const place = new URLSearchParams();
    if (!this.run) return place;
    const seconds = (/** @type {number} */ time) => String(Math.round(time) / SECOND);
    place.set("at", seconds(this.at));
    if (this.isZoomed()) for (const [end, time] of Object.entries(this.shown)) place.set(end, seconds(time));
    if (this.playback.groups.length > 1) place.set("group", this.run.group.name);
    if (this.only) place.set("only", this.only);
    for (const [id, usual] of Object.entries(MENUS)) if (control(id).value !== usual) place.set(id, control(id).value);
    return place;
  }

  /** @param {URLSearchParams} place */
  goTo(place) {
    const { groups, firstGroup, duration } = this.playback;
    /** @param {string} key @param {number} otherwise */
    const time = (key, otherwise) => {
      const given = Math.round(parseFloat(place.get(key) ?? "") * SECOND);
      return Number.isFinite(given) ? given : otherwise;
    };
    for (const [id, usual] of Object.entries(MENUS)) {
      control(id).value = place.get(id) ?? usual;
      control(id).value ||= usual;
    }
    this.duration = Math.max(duration, this.#pinned?.duration ?? 0);
    this.shown = { from: time("from", 0), to: time("to", this.duration) };
    this.at = clamp(time("at", this.shown.from), 0, this.duration);
    this.only = place.get("only") ?? "";
    this.showGroup(groups.find((group) => group.name === place.get("group")) ?? groups[firstGroup]);
  }

  /** @param {Group} group */
  showGroup(group) {
    this.run = groupRunOf(this.playback, group);
    const pinned = this.#pinned;
    this.pinnedRun = pinned && groupRunOf(pinned, pinned.groups.find(({ name }) => name === group.name) ?? pinned.groups[pinned.firstGroup]);
    for (const part of document.querySelectorAll("[data-group]")) {
      part.toggleAttribute("hidden", part.getAttribute("data-group") !== group.name);
    }
    this.#story = new Story(this.run);
    this.#log.show(this.run.log);
    control("group").value = group.name;
    control("zoom-failover").disabled = group.phases.length === 0;
    control("zoom-election").disabled = group.elections.length === 0;
    byId("scrubber").setAttribute("max", String(this.duration));
    const ticks = new Set(this.run.moments.map(({ at }) => Math.round((at / this.duration) * 1000)));
    byId("ticks").setAttribute("d", [...ticks].map((x) => `M${x} 0v1`).join(""));
    if (!this.run.nodes.some((node) => node.name === this.only)) this.only = "";
    this.layOut();
    this.dispatchEvent(new Event("run"));
  }

  /** @param {string} name */
  toggleOnly(name) {
    this.only = name === this.only ? "" : name;
    this.layOut();
  }

  /** Draws everything anew, for a new group, size of window or choice of messages. */
  layOut() {
    const detail = Number(control("messages").value);
    byId("only").hidden = !this.only;
    byId("only").textContent = `Only ${this.only} ✕`;
    const runs = this.pinnedRun ? [this.run, this.pinnedRun] : [this.run];
    byId("pinned").hidden = !this.pinnedRun;
    this.#messages = runs.map((run) => run.messages.filter((m) => styleOf(m).detail <= detail && ["", m.from, m.to].includes(this.only)));
    this.timelines = runs.map((run, i) => new Timeline(run, byId(i ? "pinned-timeline" : "timeline"), runs.flatMap(({ nodes }) => nodes)));
    [this.timeline] = this.timelines;
    fitCaptions(this.run.moments);
    this.#cluster = new Cluster(this.run);
    this.zoom(this.shown);
  }

  isZoomed() {
    return this.shown.to - this.shown.from < this.duration;
  }

  /** @param {Stretch} stretch */
  zoom({ from, to }) {
    const { duration } = this;
    const length = clamp(to - from, Math.min(LEAST_ZOOM, duration), duration);
    const start = clamp((from + to - length) / 2, 0, duration - length);
    this.shown = { from: start, to: start + length };
    for (const [i, timeline] of this.timelines.entries()) timeline.draw(this.shown, this.#messages[i]);
    drawLegend(this.timelines);
    Object.assign(byId("window").style, { left: `${(100 * start) / duration}%`, width: `${(100 * length) / duration}%` });
    byId("window").hidden = length === duration;
    this.dispatchEvent(new Event("timeline"));
    this.#showCursor();
  }

  /** Zooms by a factor, keeping one time where it is. @param {number} factor @param {number} around */
  zoomBy(factor, around = clamp(this.at, this.shown.from, this.shown.to)) {
    const { from, to } = this.shown;
    const allowed = Math.max(factor, LEAST_ZOOM / (to - from));
    this.zoom({ from: around - (around - from) * allowed, to: around + (to - around) * allowed });
  }

  /** @param {number} by */
  pan(by) {
    this.zoom({ from: this.shown.from + by, to: this.shown.to + by });
  }

  /** Shows a stretch with a margin, and brings the cursor there. @param {Stretch} stretch */
  frame({ from, to }) {
    const margin = (to - from) / 8;
    this.zoom({ from: from - margin, to: to + margin * 2 });
    if (this.at < from || this.at > to) this.seek(from);
  }

  /** Moves the cursor, and the timeline too if the cursor would be off it. @param {number} time */
  seek(time) {
    this.at = clamp(time, 0, this.duration);
    const { from, to } = this.shown;
    if (this.at >= from && this.at <= to) this.#showCursor();
    else this.zoom({ from: this.at - (to - from) / 4, to: this.at + ((to - from) * 3) / 4 });
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { moments } = this.run;
    const index = direction > 0 ? countUpTo(moments, this.at) : countWhile(moments, ({ at }) => at < this.at) - 1;
    this.pause();
    this.seek(moments[index]?.at ?? (direction > 0 ? this.duration : 0));
  }

  showRun() {
    this.zoom({ from: 0, to: this.duration });
  }

  showFailover() {
    const { phases } = this.run.group;
    if (phases.length > 0) this.frame({ from: phases[0].from, to: phases[phases.length - 1].to });
  }

  /** Zooms to the next election after the cursor, or else to the first. */
  showNextElection() {
    const { elections } = this.run.group;
    const zoomedIn = (/** @type {Stretch} */ { from, to }) => this.shown.to - this.shown.from < (to - from) * 2;
    const next = elections.find((e) => e.from > this.at || (e.to >= this.at && !zoomedIn(e))) ?? elections[0];
    this.pause();
    if (next) this.showElection(next);
  }

  /** @param {Election} election */
  showElection(election) {
    this.frame(election);
    this.seek(requestsInFlight(election, this.run.messages)?.at ?? election.from);
  }

  /** @param {number} until where it stops by itself */
  togglePlay(until = this.duration) {
    if (this.#frame) return this.pause();
    if (this.at >= this.duration) this.seek(0);
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const speed = Number(control("speed").value) * MILLISECOND || (this.shown.to - this.shown.from) / FIT_MILLISECONDS;
      this.#frame = requestAnimationFrame(advance);
      this.seek(Math.min(this.at + Math.min(now - before, 250) * speed, this.at < until ? until : this.duration));
      before = now;
      if (this.at === until || this.at >= this.duration) this.pause();
    };
    byId("play").textContent = "Pause";
    advance();
  }

  pause() {
    if (!this.#frame) return;
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    byId("play").textContent = "Play";
    this.#showCursor(); // without the messages that lingered
  }

  #showCursor() {
    const { at, shown, run } = this;
    const step = Math.min((shown.to - shown.from) / 500, MILLISECOND);
    this.timeline.moveCursor(at);
    control("scrubber").value = String(at);
    control("scrubber").ariaValueText = byId("now").textContent = formatTime(at, step);
    const end = run.playback.duration; // beside a longer pinned run, the cursor can pass it
    drawCaption(at > end ? { at: end, text: "This run ends. Only the pinned one goes on." } : inForce(run.moments, at), at);
    // A message takes less than a frame, so while playing it lingers after it has arrived.
    const linger = this.#frame ? (shown.to - shown.from) / 60 : 0;
    const redrawn = this.#cluster.draw(Math.min(at, end), messagesIn(this.#messages[0], { from: at - linger + 1, to: at }));
    this.#story.follow(at);
    this.#log.follow(at);
    if (redrawn) this.dispatchEvent(new Event("cluster"));
    this.dispatchEvent(new Event("cursor"));
  }
}

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));
