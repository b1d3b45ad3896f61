// Puts a run on show, with what it changed, and says when it is stale or being worked on.

/** Work that takes longer than so many milliseconds is shown, and can be cancelled. */
const PATIENCE = 300;

/** The figures of the summary on show, by their names. */
const figuresOnShow = () => new Map([...document.querySelectorAll("#summary > .summary:not([hidden]) dt")].map((name) => [name.textContent, name.nextElementSibling]));

/** @type {{figures: ReturnType<typeof figuresOnShow>, gesture?: Gesture}} what was on show before the last change began */
const earlier = { figures: new Map() };

/** @param {Viewpoint} look */
function placeOfLook(look) {
  if (look instanceof URLSearchParams) return look;
  return new URLSearchParams(Object.entries(look).map(([key, time]) => [key, String(time / SECOND)]));
}

/** @param {RunReply} reply @param {Viewpoint} [look] for another scenario @param {Gesture} [gesture] */
function showRun(reply, look, gesture) {
  const { player } = playground;
  if (!gesture || gesture !== earlier.gesture) Object.assign(earlier, { figures: look ? new Map() : figuresOnShow(), gesture });
  player.pause();
  byId("bench").classList.remove("empty");
  player.show(reply.view, look && placeOfLook(look));
  for (const [name, value] of figuresOnShow()) {
    const before = earlier.figures.get(name)?.textContent;
    if (before && before !== value?.textContent) value?.after(html("dd", { class: "was" }, `was ${before}`));
  }
}

function bindStatus() {
  let patience = 0;
  let slow = false;
  const show = () => {
    const { stale, error, past, future, reply } = playground;
    const working = playground.errand ?? playground.working;
    if (!working) clearTimeout(patience);
    patience = working ? patience || setTimeout(() => ((slow = true), show()), PATIENCE) : 0;
    slow &&= Boolean(working);
    byId("busy").hidden = !slow;
    byId("busy-with").textContent = working?.task ?? "";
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
