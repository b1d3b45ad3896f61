// The course's tab. The lessons are in the page already; this opens their scenes, checks exercises and keeps the progress in the link.

/**
 * @typedef {{text: string, look: {at: number, from?: number, to?: number}}} Scene
 * @typedef {{misses: number, seed: string, at: number, seen: string, why: string[]}} GoalOutcome
 * @typedef {{solved: boolean, forbidden: string[], runs: number, goals: GoalOutcome[]}} CheckReply
 */

/** @param {string} selector @param {ParentNode} parent */
const inCourse = (selector, parent = byId("course")) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** The lessons or exercises that the link lists. @param {"read" | "solved"} key */
const progressIn = (key) => (playground.view[key] ?? "").split(".").filter(Boolean);

/** @param {"read" | "solved"} key @param {string} name */
const noteProgress = (key, name) => playground.keep(key, [...new Set([...progressIn(key), name])].join("."));

class Course {
  #checking = new AbortController();
  /** What was checked. The verdict holds for as long as only the seed differs, so that its runs can be looked at. */
  #judged = "";
  /** @type {HTMLElement | null} the reader's place in the lesson */
  #pressed = null;

  /** @param {HTMLElement} panel */
  mount(panel) {
    panel.append(byId("course"));
    byId("course").hidden = false;
    byId("examples").before(buttonFor("Course", () => this.#reveal(), { id: "open-course", "data-tip": "Lessons and exercises, from the very beginning" }));
    bindFields(byId("course"));
    panel.addEventListener("click", ({ target }) => this.#press(target instanceof Element ? target.closest("button") : null));
    playground.on("change", () => this.#drawFields());
    playground.on("text", () => this.#markOutdated());
    playground.on("link", () => this.#followLink());
    this.#offerWayBack(panel);
    this.#draw();
  }

  get #lesson() {
    return inCourse("[data-lesson]").find((lesson) => lesson.dataset.lesson === playground.view.lesson);
  }

  #apartFromSeed() {
    return playground.text.replace(/^seed:.*\n?/m, "");
  }

  #reveal() {
    showPanel("course");
    const start = this.#lesson?.querySelector("h2") ?? byId("lessons");
    start.focus({ preventScroll: true });
    byId("panel-course").scrollTop = 0;
    byId("side-tabs").scrollIntoView({ block: this.#isBesideRun() ? "nearest" : "start" });
  }

  #isBesideRun() {
    return byId("side").getBoundingClientRect().left >= byId("outcome").getBoundingClientRect().right;
  }

  /** A link with a lesson and no scenario, such as a teacher might write, begins that lesson. */
  #followLink() {
    this.#forgetVerdicts();
    if (this.#lesson && !address.read().has("scenario")) this.#goTo(playground.view.lesson);
    else this.#draw();
  }

  /** @param {HTMLElement | null} button */
  #press(button) {
    const { go, turn, scene, check } = button?.dataset ?? {};
    const exercise = /** @type {HTMLElement | null | undefined} */ (button?.closest("[data-exercise]"));
    this.#pressed = button ?? this.#pressed;
    if (go !== undefined) this.#goTo(go);
    else if (turn) this.#goTo(String(Number(playground.view.lesson) + Number(turn)));
    else if (check !== undefined && exercise) this.#check(exercise);
    else if (scene) this.#open(JSON.parse(scene), exercise?.dataset.exercise).then(() => (exercise ? exercise.scrollIntoView({ block: "nearest" }) : this.#lookAtRun()));
  }

  /** @param {string} number "" for the list */
  async #goTo(number) {
    playground.keep("lesson", number);
    const opening = this.#lesson?.dataset.opening;
    if (opening) noteProgress("read", number);
    this.#draw();
    this.#reveal();
    if (!opening) return;
    playground.announce("lesson");
    await this.#open(JSON.parse(opening));
    this.#reveal(); // the run above it may have changed its height
  }

  /** @param {Scene} scene */
  async #open({ text, look }, exercise = "") {
    playground.keep("exercise", exercise);
    this.#forgetVerdicts();
    dismissNotice();
    lessonsLeft.clear(); // the hints for a first visit would contradict the lesson
    coach();
    if (text === playground.text && !playground.stale) {
      playground.player.pause();
      playground.player.goTo(placeOfLook(look));
    } else await playground.open(text, look);
    this.#draw();
  }

  #lookAtRun() {
    if (!this.#isBesideRun()) byId("outcome").scrollIntoView();
  }

  /** On a narrow screen the lesson and the run are never both in sight. @param {HTMLElement} panel */
  #offerWayBack(panel) {
    const back = buttonFor("Back to the lesson", () => {
      if (!this.#pressed?.checkVisibility()) return this.#reveal();
      this.#pressed.focus({ preventScroll: true });
      this.#pressed.scrollIntoView({ block: "center" });
    }, { id: "back-to-lesson", class: "primary", hidden: "" });
    byId("messages-to-reader").append(back);
    const watch = new IntersectionObserver((news) => (back.hidden = !this.#lesson || panel.hidden || news.at(-1)?.isIntersecting === true));
    watch.observe(panel);
    playground.on("panel", () => (back.hidden ||= panel.hidden));
  }

  #draw() {
    const [lessons, open, solved] = [inCourse("[data-lesson]"), this.#lesson, progressIn("solved")];
    /** @param {ParentNode} parent */
    const solvedIn = (parent) => {
      const exercises = inCourse("[data-exercise]", parent);
      return { all: exercises.length, done: exercises.filter(({ dataset }) => solved.includes(dataset.exercise ?? "")).length };
    };
    byId("lessons").hidden = Boolean(open);
    for (const [i, lesson] of lessons.entries()) {
      const { all, done } = solvedIn(lesson);
      const read = progressIn("read").includes(lesson.dataset.lesson ?? "");
      const mark = inCourse("#lessons .progress")[i];
      mark.textContent = done < all ? (read ? "exercise left" : "") : all > 0 ? "✓ solved" : read ? "✓ opened" : "";
      mark.className = `progress ${done < all ? "warn" : "good"}`;
      lesson.hidden = lesson !== open;
      for (const button of inCourse("[data-turn]", lesson)) button.hidden = !lessons[i + Number(button.dataset.turn)];
    }
    const { all, done } = solvedIn(byId("course"));
    byId("course-progress").textContent = `Solved: ${done} of ${all} exercises. The page's link keeps your progress.`;
    for (const exercise of inCourse("[data-exercise]")) {
      const begun = exercise.dataset.exercise === playground.view.exercise;
      const [start] = inCourse("[data-scene]", exercise);
      for (const part of inCourse(".begun", exercise)) part.hidden = !begun;
      start.textContent = begun ? "Start again" : "Start";
      start.classList.toggle("primary", !begun);
      inCourse("h3 .badge", exercise)[0].hidden = !solved.includes(exercise.dataset.exercise ?? "");
    }
    this.#drawFields();
  }

  /** Puts the form's own fields where the lesson speaks of them. It keeps those that are there, and so the focus. */
  #drawFields() {
    for (const holder of this.#lesson ? inCourse("[data-settings]", this.#lesson) : []) {
      const settings = (holder.dataset.settings ?? "").split(" ").flatMap((path) => playground.reply.settings.filter((setting) => setting.path === path));
      if (holder.childElementCount !== settings.length) holder.replaceChildren(...settings.map(fieldOf));
    }
    drawSettings();
  }

  /** The reasons stay, to be read while the attempt is changed, and so that nothing moves under the pointer. */
  #markOutdated() {
    byId("course").classList.toggle("outdated", this.#apartFromSeed() !== this.#judged);
  }

  #forgetVerdicts() {
    this.#checking.abort();
    for (const part of inCourse(".verdict, .goal")) part.replaceChildren();
  }

  /** @param {HTMLElement} exercise */
  async #check(exercise) {
    await playground.settled(); // a field that has just lost the focus is still being applied
    this.#checking.abort();
    const { signal } = (this.#checking = new AbortController());
    const [verdict, bar] = [inCourse(".verdict", exercise)[0], html("progress", { "aria-label": "Checking" })];
    verdict.replaceChildren(bar, " ", buttonFor("Cancel", () => this.#forgetVerdicts()));
    const judged = this.#apartFromSeed();
    const request = { ask: "check", text: playground.text, exercise: JSON.parse(exercise.dataset.rules ?? "") };
    const asked = engine.ask(request, { signal, onProgress: (done) => bar.setAttribute("value", String(done)) });
    const reply = await /** @type {Promise<CheckReply | ErrorReply>} */ (asked).catch(() => undefined);
    if (!reply || signal.aborted) return;
    this.#judged = judged;
    this.#forgetVerdicts();
    this.#markOutdated();
    verdict.append(...this.#verdictOf(reply), html("p", { class: "since" }, "The scenario has changed since. Check again."));
    if ("error" in reply) return;
    for (const [i, outcome] of reply.goals.entries()) inCourse(".goal", exercise)[i].append(...this.#outcomeOf(outcome, reply.runs));
    if (reply.solved) noteProgress("solved", exercise.dataset.exercise ?? "");
    this.#draw();
    verdict.scrollIntoView({ block: "nearest" });
  }

  /** @param {CheckReply | ErrorReply} reply */
  #verdictOf(reply) {
    /** @param {string} tone @param {string} words */
    const say = (tone, words) => html("p", { class: tone }, html("b", {}, words));
    if ("error" in reply) return [say("bad", `It cannot be checked: ${reply.error.message}`)];
    if (reply.solved) return [say("good", `✓ Solved. Every goal is met in all ${reply.runs} runs.`)];
    if (reply.forbidden.length > 0) {
      return [say("bad", "✕ That changes the task. Undo it, or start again."), html("ul", {}, ...reply.forbidden.map((change) => html("li", {}, change)))];
    }
    const met = reply.goals.filter(({ misses }) => misses === 0).length;
    return [say("bad", `✕ Not yet: ${met} of ${reply.goals.length} goals met. The reasons are above.`)];
  }

  /** @param {GoalOutcome} outcome @param {number} runs */
  #outcomeOf({ misses, seed, at, seen, why }, runs) {
    if (misses === 0) return [html("b", { class: "good" }, `✓ Met in all ${runs} runs.`)];
    const show = buttonFor(`Show seed ${seed}`, async () => {
      if (!(await playground.apply({ set: { path: "seed", value: seed } }))) return;
      playground.player.goTo(placeOfLook({ at }));
      this.#lookAtRun();
    });
    return [html("b", { class: "bad" }, `✕ Missed in ${misses} of ${runs} runs.`), ...[`With seed ${seed}, ${seen}.`, ...why].map((line) => html("p", {}, line)), show];
  }
}

if (document.getElementById("course")) playground.addPanel({ id: "course", title: "Course", place: "side", mount: (panel) => new Course().mount(panel) });
