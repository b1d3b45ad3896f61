// Puts a run on show, with what it changed, and says when it is stale or being worked on.

/** Work that takes longer than so many milliseconds is shown, and can be cancelled. */
const PATIENCE = 300;

/** The figures of the summary on show, by their names. */
const figuresOnShow = () => new Map([...document.querySelectorAll("#summary > .summary:not([hidden]) [data-figure]")].map((figure) => [figure.getAttribute("data-figure"), figure.children[1]]));

/** @typedef {Map<string | null, string>} FigureTexts by their names */

/** @type {{figures: FigureTexts, gesture?: Gesture}} what was on show before the last change began */
const earlier = { figures: new Map() };

/** Writes under each figure what another run has, if that differs. @param {string} word for that run @param {FigureTexts} others */
function markFigures(word, others) {
  for (const mark of document.querySelectorAll("#summary .was")) mark.remove();
  for (const [name, value] of figuresOnShow()) {
    const other = others.get(name);
    if (other && other !== value.textContent) value.after(html("dd", { class: "was" }, `${word} ${other}`));
  }
}

/** The lists of failed checks and idle steps lie under the run, often out of sight, so the summary points to them. */
function pointToLists() {
  const lists = [{ name: "failed checks", list: find("#summary .failures ul"), tone: "bad" }, { name: "steps not fired", list: byId("skipped"), tone: "warn" }];
  for (const figures of document.querySelectorAll("#summary .figures")) {
    for (const { name, list, tone } of lists) {
      if (!list) continue;
      const show = () => (list.scrollIntoView({ block: "center" }), list.parentElement?.querySelector("button")?.focus({ preventScroll: true }));
      const count = buttonFor(`${list.childElementCount} ↓`, show, { class: `time ${tone}`, "aria-label": `Show the ${name}` });
      figures.append(html("div", { class: "pointer" }, html("dt", {}, name), html("dd", {}, count)));
    }
  }
}

/** @param {Viewpoint} look */
function placeOfLook(look) {
  if (look instanceof URLSearchParams) return look;
  return new URLSearchParams(Object.entries(look).map(([key, time]) => [key, String(time / SECOND)]));
}

/** @param {RunReply} reply @param {Viewpoint} [look] for another scenario @param {Gesture} [gesture] */
function showRun(reply, look, gesture) {
  const { player } = playground;
  if (!gesture || gesture !== earlier.gesture) Object.assign(earlier, { figures: new Map(look ? [] : [...figuresOnShow()].map(([name, value]) => [name, value.textContent])), gesture });
  player.pause();
  byId("bench").classList.remove("empty");
  player.show(reply.view, look && placeOfLook(look));
  markFigures("was", earlier.figures);
  pointToLists();
}

/** What is being done, for how long so far, and for how much longer if that can be told. @param {Work} work */
function describeWork({ task, done, began }) {
  const seconds = (performance.now() - began) / 1000;
  if (seconds < 2) return task;
  const left = (seconds * (1 - done)) / done;
  const roughly = left < 90 ? `${Math.ceil(left)} s` : left < 5400 ? `${Math.round(left / 60)} min` : `${Math.round(left / 3600)} h`;
  return `${task}: ${Math.floor(seconds)} s${done > 0 && done < 1 ? `, about ${roughly} more` : ""}`;
}

function bindStatus() {
  let patience = 0;
  let slow = false;
  const show = () => {
    const { stale, error, past, future, reply } = playground;
    const working = playground.errand ?? playground.working;
    if (!working) clearInterval(patience);
    patience = working ? patience || setInterval(() => ((slow = true), show()), PATIENCE) : 0;
    slow &&= Boolean(working);
    byId("busy").hidden = !slow;
    byId("busy-with").textContent = working ? describeWork(working) : "";
    if (working?.done) byId("progress").setAttribute("value", String(working.done));
    else byId("progress").removeAttribute("value");
    control("undo").disabled = past.length === 0;
    control("redo").disabled = future.length === 0;
    control("copy-link").disabled = !reply;
    if (playground.working && !slow) return; // a quick run would make the marks flicker
    byId("bench").classList.toggle("stale", stale);
    byId("stale").hidden = !stale || Boolean(playground.working);
    byId("stale-why").textContent = `${error?.line ? `Line ${error.line} has an error` : error ? "The text did not run" : "The run was cancelled"}${reply ? ". This is the last good run." : "."}`;
    byId("run-again").hidden = Boolean(error?.line);
  };
  playground.on("status", show);
  byId("cancel").addEventListener("click", () => (playground.errand ?? playground.working)?.cancel());
  byId("run-again").addEventListener("click", () => playground.runAgain());
}
