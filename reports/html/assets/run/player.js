// The player holds where the reader is (group, cursor and zoom) and keeps every part of the page there.

const LEAST_ZOOM = MILLISECOND / 5;
/** At the speed "fit", what the timeline shows plays in this many real milliseconds. */
const FIT_MILLISECONDS = 20_000;

class Player {
  at = 0;
  /** The node whose messages alone are drawn, if any. */
  #only = "";
  /** @type {Stretch} */
  shown;
  #frame = 0;
  /** @type {Message[]} */
  #messages = [];
  #saving = 0;
  /** @type {Story} */
  #story;
  /** @type {GroupRun} */
  run;
  /** @type {Timeline} */
  timeline;
  /** @type {Cluster} */
  #cluster;

  /** @param {Playback} playback @param {Group} group */
  constructor(playback, group) {
    this.playback = playback;
    this.shown = { from: 0, to: playback.duration };
    this.showGroup(group);
  }

  /** @param {Group} group */
  showGroup(group) {
    this.run = groupRunOf(this.playback, group);
    for (const part of document.querySelectorAll("[data-group]")) {
      part.toggleAttribute("hidden", part.getAttribute("data-group") !== group.name);
    }
    this.#story = new Story(this.run);
    control("group").value = group.name;
    control("zoom-failover").disabled = group.phases.length === 0;
    control("zoom-election").disabled = group.elections.length === 0;
    const ticks = new Set(this.run.moments.map(({ at }) => Math.round((at / this.playback.duration) * 1000)));
    byId("ticks").setAttribute("d", [...ticks].map((x) => `M${x} 0v1`).join(""));
    this.toggleOnly("");
  }

  /** @param {string} name */
  toggleOnly(name) {
    this.#only = name === this.#only ? "" : name;
    byId("only").hidden = !this.#only;
    byId("only").textContent = `Only ${this.#only} ✕`;
    this.layOut();
  }

  /** Draws everything anew, for a new group, size of window or choice of messages. */
  layOut() {
    const detail = Number(control("messages").value);
    this.#messages = this.run.messages.filter((m) => styleOf(m).detail <= detail && ["", m.from, m.to].includes(this.#only));
    this.timeline = new Timeline(this.run);
    this.#cluster = new Cluster(this.run);
    this.zoom(this.shown);
  }

  /** @param {Stretch} stretch */
  zoom({ from, to }) {
    const { duration } = this.playback;
    const length = clamp(to - from, Math.min(LEAST_ZOOM, duration), duration);
    const start = clamp((from + to - length) / 2, 0, duration - length);
    this.shown = { from: start, to: start + length };
    this.timeline.draw(this.shown, this.#messages);
    Object.assign(byId("window").style, { left: `${(100 * start) / duration}%`, width: `${(100 * length) / duration}%` });
    byId("window").hidden = length === duration;
    this.#showCursor();
  }

  /** Zooms by a factor, keeping one time where it is. @param {number} factor @param {number} around */
  zoomBy(factor, around = clamp(this.at, this.shown.from, this.shown.to)) {
    const { from, to } = this.shown;
    const allowed = Math.max(factor, LEAST_ZOOM / (to - from));
    this.zoom({ from: around - (around - from) * allowed, to: around + (to - around) * allowed });
  }

  /** Shows a stretch with a margin, and brings the cursor there. @param {Stretch} stretch */
  frame({ from, to }) {
    const margin = (to - from) / 8;
    this.zoom({ from: from - margin, to: to + margin * 2 });
    if (this.at < from || this.at > to) this.seek(from);
  }

  /** Moves the cursor, and the timeline too if the cursor would be off it. @param {number} time */
  seek(time) {
    this.at = clamp(time, 0, this.playback.duration);
    const { from, to } = this.shown;
    if (this.at >= from && this.at <= to) this.#showCursor();
    else this.zoom({ from: this.at - (to - from) / 4, to: this.at + ((to - from) * 3) / 4 });
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { moments } = this.run;
    const index = direction > 0 ? countUpTo(moments, this.at) : countWhile(moments, ({ at }) => at < this.at) - 1;
    this.pause();
    this.seek(moments[index]?.at ?? (direction > 0 ? this.playback.duration : 0));
  }

  showRun() {
    this.zoom({ from: 0, to: this.playback.duration });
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

  /** @param {Stretch} election */
  showElection(election) {
    this.frame(election);
    this.seek(requestsInFlight(election, this.run.messages)?.at ?? election.from);
  }

  togglePlay() {
    if (this.#frame) return this.pause();
    if (this.at >= this.playback.duration) this.seek(0);
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const speed = Number(control("speed").value) * MILLISECOND || (this.shown.to - this.shown.from) / FIT_MILLISECONDS;
      this.#frame = requestAnimationFrame(advance);
      this.seek(this.at + Math.min(now - before, 250) * speed);
      before = now;
      if (this.at >= this.playback.duration) this.pause();
    };
    byId("play").textContent = "Pause";
    advance();
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    byId("play").textContent = "Play";
  }

  #showCursor() {
    const { at, shown, run } = this;
    const step = Math.min((shown.to - shown.from) / 500, MILLISECOND);
    this.timeline.moveCursor(at);
    control("scrubber").value = String(at);
    control("scrubber").ariaValueText = byId("now").textContent = formatTime(at, step);
    const moment = inForce(run.moments, at);
    const age = moment && at > moment.at ? `${formatLength(at - moment.at)} ago: ` : "";
    byId("moment").replaceChildren(html("span", { class: "muted" }, age), moment?.text ?? "The run begins.");
    // A message takes less than a frame, so while playing it lingers after it has arrived.
    const linger = this.#frame ? (shown.to - shown.from) / 60 : 0;
    this.#cluster.draw(at, messagesIn(this.#messages, { from: at - linger + 1, to: at }));
    this.#story.follow(at);
    clearTimeout(this.#saving);
    this.#saving = setTimeout(() => savePlace(this), 300);
  }
}

/** @param {string} id */
const control = (id) => /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));

/** Keeps the reader's place in the address, so that a link or a reload comes back to it. @param {Player} player */
function savePlace({ at, shown, playback, run }) {
  const seconds = (/** @type {number} */ time) => String(Math.round(time) / SECOND);
  const place = new URLSearchParams({ at: seconds(at) });
  if (shown.to - shown.from < playback.duration) for (const end of /** @type {const} */ (["from", "to"])) place.set(end, seconds(shown[end]));
  if (playback.groups.length > 1) place.set("group", run.group.name);
  if (location.protocol === "about:") return; // inside another page, it has no address of its own
  history.replaceState(null, "", `#${place}`);
}

/** @param {Playback} playback */
function openPlayer(playback) {
  const place = new URLSearchParams(location.hash.slice(1));
  /** @param {string} key @param {number} otherwise */
  const time = (key, otherwise) => {
    const given = Math.round(parseFloat(place.get(key) ?? "") * SECOND);
    return Number.isFinite(given) ? given : otherwise;
  };
  const player = new Player(playback, playback.groups.find((group) => group.name === place.get("group")) ?? playback.groups[playback.firstGroup]);
  player.zoom({ from: time("from", 0), to: time("to", playback.duration) });
  player.seek(time("at", player.shown.from));
  return player;
}
