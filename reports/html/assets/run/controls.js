// Buttons, keys and the pointer, and the start of the page.

/** @param {Player} player */
function bindControls(player) {
  const { playback } = player;
  /** @param {string} id @param {string} event @param {() => void} act */
  const on = (id, event, act) => byId(id).addEventListener(event, act);
  /** @param {string | null} name */
  const showGroup = (name) => player.showGroup(playback.groups.find((group) => group.name === name) ?? player.run.group);
  on("play", "click", () => player.togglePlay());
  on("previous", "click", () => player.step(-1));
  on("next", "click", () => player.step(1));
  on("zoom-in", "click", () => player.zoomBy(1 / 3));
  on("zoom-out", "click", () => player.zoomBy(3));
  on("scrubber", "input", () => player.seek(Number(control("scrubber").value)));
  on("zoom-run", "click", () => player.showRun());
  on("zoom-failover", "click", () => player.showFailover());
  on("zoom-election", "click", () => player.showNextElection());
  on("messages", "change", () => player.layOut());
  on("only", "click", () => player.toggleOnly(""));
  on("group", "change", () => showGroup(control("group").value));
  addEventListener("resize", () => player.layOut());

  document.addEventListener("pointerdown", ({ target, button }) => {
    const name = target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node");
    if (name && button === 0) player.toggleOnly(name);
  });

  // Anything with a time is a link to that time, and perhaps to a group.
  document.addEventListener("click", ({ target }) => {
    const link = target instanceof Element ? target.closest("[data-at], [data-show]") : null;
    if (!(link instanceof HTMLElement) || !getSelection()?.isCollapsed) return;
    const { at, show, election } = link.dataset;
    player.pause();
    if (show && show !== player.run.group.name) showGroup(show);
    if (at) player.seek(Number(at));
    const zoom = player.run.group.elections.find(({ epoch }) => String(epoch) === election);
    if (zoom) player.showElection(zoom);
    if (zoom || !link.closest(".workspace")) byId("workspace").scrollIntoView({ block: link.closest(".summary") ? "nearest" : "start" });
  });
}

/** @param {Player} player */
function bindKeys(player) {
  const nudge = () => (player.shown.to - player.shown.from) / 100;
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const keys = {
    " ": () => player.togglePlay(),
    ArrowRight: ({ shiftKey }) => (shiftKey ? player.seek(player.at + nudge()) : player.step(1)),
    ArrowLeft: ({ shiftKey }) => (shiftKey ? player.seek(player.at - nudge()) : player.step(-1)),
    "+": () => player.zoomBy(1 / 3),
    "=": () => player.zoomBy(1 / 3),
    "-": () => player.zoomBy(3),
    0: () => player.showRun(),
    f: () => player.showFailover(),
    e: () => player.showNextElection(),
  };
  document.addEventListener("keydown", (event) => {
    const pressesControl = event.key === " " && event.target instanceof Element && event.target.matches("button, summary, select");
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (event.ctrlKey || event.metaKey || event.altKey || pressesControl || !act) return;
    event.preventDefault();
    act(event);
  });
}

/** A drag scrubs. On the axis it pans, and with Shift it picks a stretch to zoom to. @param {Player} player */
function bindPointer(player) {
  const element = byId("timeline");
  const pick = byId("pick");
  /** @param {MouseEvent} event */
  const point = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  /** @param {MouseEvent} event */
  const timeOf = (event) => clamp(player.timeline.timeAt(point(event).x), player.shown.from, player.shown.to);
  /** @param {number} by */
  const pan = (by) => player.zoom({ from: player.shown.from + by, to: player.shown.to + by });

  element.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || point(down).x < player.timeline.left) return;
    const start = timeOf(down);
    const zoomed = player.shown.to - player.shown.from < player.playback.duration;
    /** @param {PointerEvent} event */
    const picked = (event) => ({ from: Math.min(start, timeOf(event)), to: Math.max(start, timeOf(event)) });
    /** @param {PointerEvent} event */
    const drag = (event) => {
      if (down.shiftKey) {
        const [left, right] = player.timeline.extent(picked(event));
        Object.assign(pick.style, { left: `${left}px`, width: `${right - left}px` });
      } else if (zoomed && point(down).y < player.timeline.axisHeight) pan(start - timeOf(event));
      else player.seek(timeOf(event));
    };
    player.pause();
    pick.hidden = !down.shiftKey;
    element.setPointerCapture(down.pointerId);
    element.onpointermove = drag;
    element.onpointerup = element.onpointercancel = (up) => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      pick.hidden = true;
      if (down.shiftKey && Math.abs(up.clientX - down.clientX) > 4) player.zoom(picked(up));
    };
    drag(down);
  });
  element.addEventListener("dblclick", (event) => player.zoomBy(1 / 5, timeOf(event)));
  element.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) player.zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 60), timeOf(event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(player.timeline.timeAt(event.deltaX) - player.timeline.timeAt(0));
    else return;
    event.preventDefault();
  }, { passive: false });

  document.addEventListener("pointermove", (event) => {
    const target = event.target instanceof Element && event.buttons === 0 ? event.target : null;
    const { x, y } = point(event);
    showTip(event, target?.closest("[data-tip]")?.getAttribute("data-tip") ?? (element.contains(target) ? player.timeline.describe(x, y) : ""));
  });
}

/** @param {MouseEvent} event @param {string} text */
function showTip({ clientX, clientY }, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  if (!text) return;
  const below = clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.translate = `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 24)}px ${below ? clientY + 18 : clientY - tip.offsetHeight - 10}px`;
}

/** The page's player, once its data is unpacked. */
const ready = loadPlayback().then((playback) => {
  const player = openPlayer(playback);
  bindControls(player);
  bindKeys(player);
  bindPointer(player);
  byId("unsupported").hidden = true;
  return player;
});
