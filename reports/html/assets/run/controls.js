// Buttons, links and keys.

/** Brings the parts of player.html to life. A page calls it once, and then player.show as often as it likes. */
function mountPlayer() {
  const player = new Player();
  const frame = /** @type {HTMLElement} */ (byId("timeline").parentElement);
  bindButtons(player);
  bindLinks(player);
  bindKeys(player);
  bindMouse(player, frame);
  bindTouch(player, frame);
  bindTips(player, frame);
  bindSize(player, [frame, byId("cluster")]);
  keepPlace(player);
  return player;
}

/** @param {Player} player @param {string} name */
const showGroupNamed = (player, name) => player.showGroup(player.playback.groups.find((group) => group.name === name) ?? player.run.group);

/** @param {Player} player */
function bindButtons(player) {
  /** @param {string} id @param {string} event @param {() => void} act */
  const on = (id, event, act) => byId(id).addEventListener(event, () => player.run && act());
  on("play", "click", () => player.togglePlay());
  on("previous", "click", () => player.step(-1));
  on("next", "click", () => player.step(1));
  on("zoom-in", "click", () => player.zoomBy(1 / 3));
  on("zoom-out", "click", () => player.zoomBy(3));
  on("scrubber", "input", () => player.seek(Number(control("scrubber").value)));
  on("zoom-run", "click", () => player.showRun());
  on("zoom-failover", "click", () => player.showFailover());
  on("zoom-election", "click", () => player.showNextElection());
  for (const menu of Object.keys(MENUS)) on(menu, "change", () => player.layOut());
  on("only", "click", () => player.toggleOnly(""));
  on("group", "change", () => showGroupNamed(player, control("group").value));
}

/** Anything with a time is a link to that time, and perhaps to a group. @param {Player} player */
function bindLinks(player) {
  let pressed = { clientX: 0, clientY: 0 };
  document.addEventListener("pointerdown", (down) => (pressed = down));
  document.addEventListener("click", ({ target, detail, clientX, clientY }) => {
    const dragged = detail > 0 && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > SLIP.mouse;
    if (!(target instanceof Element) || !player.run || (dragged && !getSelection()?.isCollapsed)) return; // that selected text
    const node = target.closest(":is(#boxes, #timeline) [data-node]");
    if (node) player.onNode(node.getAttribute("data-node") ?? "", node);
    const link = target.closest("[data-at], [data-show]");
    if (link instanceof HTMLElement) followLink(player, link);
  });
}

/** @param {Player} player @param {HTMLElement} link */
function followLink(player, link) {
  const { at, show, election } = link.dataset;
  const [inTables, inSummary] = [link.closest("#tables"), link.closest("#summary")];
  player.pause();
  if (show && show !== player.run.group.name) showGroupNamed(player, show);
  if (at) player.seek(Number(at));
  const zoom = player.run.group.elections.find(({ epoch }) => String(epoch) === election);
  if (zoom) player.showElection(zoom);
  if (zoom || inTables || inSummary) byId("timeline").closest(".panel")?.scrollIntoView({ block: inSummary ? "nearest" : "start" });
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
  const pressable = "button, summary, select, [type=checkbox], [type=radio]";
  const takesKeys = "select, textarea, input:not(#scrubber), [contenteditable], [role=menu], dialog";
  // Space presses a control that was reached by keyboard. One that was clicked only happens to have the focus.
  /** @type {Element | null} */
  let clicked = null;
  document.addEventListener("pointerdown", ({ target }) => (clicked = target instanceof Element ? target.closest(pressable) : null));
  document.addEventListener("focusin", ({ target }) => (clicked = target === clicked ? clicked : null));
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const act = keys[key] ?? keys[key?.toLowerCase()];
    if (!act || !player.run || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || !(target instanceof Element)) return;
    if (key === " " && target === clicked && target instanceof HTMLElement) target.blur();
    else if (target.closest(takesKeys) || (key === " " && target.matches(pressable))) return;
    event.preventDefault();
    act(event);
  });
}

/** Draws anew when a drawing gets another width, and for paper. @param {Player} player @param {HTMLElement[]} drawings */
function bindSize(player, drawings) {
  const size = () => [rem(), ...drawings.map((drawing) => drawing.clientWidth)].join();
  let drawn = "";
  const fit = () => {
    if (!player.run || size() === drawn) return;
    player.layOut();
    drawn = size();
  };
  player.addEventListener("run", () => (drawn = size()));
  const observer = new ResizeObserver(() => requestAnimationFrame(fit)); // drawing changes their heights, which an observer must not do
  for (const drawing of drawings) observer.observe(drawing);
  for (const kind of ["beforeprint", "afterprint"]) addEventListener(kind, fit);
}
