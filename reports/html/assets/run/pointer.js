// The mouse and fingers on the timeline, and the tips under them.

/** A press that moves no farther than this many pixels is a click or a tap. */
const SLIP = { mouse: 4, finger: 10 };

/** Where an event is, from the timeline's corner. @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top } = byId("timeline").getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** @param {Player} player @param {MouseEvent} event */
const timeOf = (player, event) => clamp(player.timeline.timeAt(pointOf(event).x), player.shown.from, player.shown.to);

/** Whether a press is on the lanes, and not on their names or on something laid over them. @param {Player} player @param {MouseEvent} event */
const isOnLanes = (player, event) =>
  Boolean(player.run) && event.target instanceof SVGElement && !event.target.closest("[data-node]") && event.button === 0 &&
  pointOf(event).x >= player.timeline.left;

/** A drag scrubs. On the axis it pans, and with Shift it picks a stretch to zoom to. @param {Player} player @param {HTMLElement} frame */
function bindMouse(player, frame) {
  const pick = byId("pick");
  frame.addEventListener("pointerdown", (down) => {
    if (down.pointerType === "touch" || !isOnLanes(player, down)) return;
    const start = timeOf(player, down);
    const pans = player.isZoomed() && pointOf(down).y < player.timeline.axisHeight;
    /** @param {PointerEvent} event */
    const picked = (event) => ({ from: Math.min(start, timeOf(player, event)), to: Math.max(start, timeOf(player, event)) });
    /** @param {PointerEvent} event */
    const drag = (event) => {
      if (down.shiftKey) {
        const [left, right] = player.timeline.extent(picked(event));
        Object.assign(pick.style, { left: `${left}px`, width: `${right - left}px` });
      } else if (pans) player.pan(start - timeOf(player, event));
      else player.seek(timeOf(player, event));
    };
    player.pause();
    pick.hidden = !down.shiftKey;
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = drag;
    frame.onpointerup = frame.onpointercancel = (up) => {
      frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
      pick.hidden = true;
      if (down.shiftKey && Math.abs(up.clientX - down.clientX) > SLIP.mouse) player.zoom(picked(up));
    };
    drag(down);
  });
  frame.addEventListener("dblclick", (event) => {
    if (event.target === frame || isOnLanes(player, event)) player.zoomBy(1 / 5, timeOf(player, event));
  });
  frame.addEventListener("wheel", (event) => {
    if (event.ctrlKey || event.metaKey) player.zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 60), timeOf(player, event));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) player.pan(player.timeline.timeAt(event.deltaX) - player.timeline.timeAt(0));
    else return;
    event.preventDefault();
  }, { passive: false });
}

/**
 * The time under each finger stays under it, so one finger pans and two zoom. Only a tap moves the cursor.
 * A swipe up or down is left to the browser, which scrolls the page.
 * @param {Player} player @param {HTMLElement} frame
 */
function bindTouch(player, frame) {
  /** @type {Map<number, {x: number, time: number}>} */
  const fingers = new Map();
  /** @type {PointerEvent | undefined} the press, while it may still be a tap */
  let tap;
  const holdOn = () => fingers.forEach((finger) => (finger.time = player.timeline.timeAt(finger.x)));

  frame.addEventListener("pointerdown", (down) => {
    if (down.pointerType !== "touch" || (fingers.size === 0 && !isOnLanes(player, down))) return;
    frame.setPointerCapture(down.pointerId); // what was touched is soon drawn anew
    fingers.set(down.pointerId, { x: pointOf(down).x, time: 0 });
    tap = fingers.size === 1 ? down : undefined;
    holdOn();
  });
  frame.addEventListener("pointermove", (move) => {
    const finger = fingers.get(move.pointerId);
    if (!finger || (tap && Math.abs(move.clientX - tap.clientX) <= SLIP.finger)) return;
    [tap, finger.x] = [undefined, pointOf(move).x];
    const [a, b] = fingers.values();
    const { left, width } = player.timeline;
    const wanted = b ? ((width - left) * Math.max(Math.abs(a.time - b.time), 1)) / Math.max(Math.abs(a.x - b.x), SLIP.finger) : player.shown.to - player.shown.from;
    const length = clamp(wanted, LEAST_ZOOM, player.duration);
    const from = a.time - (length * (a.x - left)) / (width - left);
    player.zoom({ from, to: from + length });
  });
  /** @param {PointerEvent} up */
  const lift = (up) => {
    if (!fingers.delete(up.pointerId)) return;
    holdOn();
    if (!tap || up.type !== "pointerup" || Math.abs(up.clientY - tap.clientY) > SLIP.finger) return;
    player.pause();
    player.seek(timeOf(player, up));
    showTip(up, describePoint(player, up));
  };
  frame.addEventListener("pointerup", lift);
  frame.addEventListener("pointercancel", lift);
}

/** @param {Player} player @param {MouseEvent} event */
function describePoint(player, { clientX, clientY }) {
  return player.timelines.map((timeline) => {
    const { left, top } = timeline.element.getBoundingClientRect();
    return timeline.describe(clientX - left, clientY - top);
  }).join("");
}

/** @param {Player} player @param {HTMLElement} frame */
function bindTips(player, frame) {
  const tip = document.body.appendChild(html("div", { id: "tip", hidden: "" }));
  document.addEventListener("pointermove", (event) => {
    const target = event.target instanceof Element && event.buttons === 0 && player.run ? event.target : null;
    showTip(event, target?.closest("[data-tip]")?.getAttribute("data-tip") ?? (frame.contains(target) ? describePoint(player, event) : ""));
  });
  for (const kind of ["pointerdown", "scroll", "keydown"]) document.addEventListener(kind, () => (tip.hidden = true));
}

/** @param {MouseEvent} event @param {string} text */
function showTip({ clientX, clientY }, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  tip.textContent = text;
  if (!text) return;
  const below = clientY + 18 + tip.offsetHeight < innerHeight;
  tip.style.translate = `${clamp(innerWidth - tip.offsetWidth - 24, 0, clientX + 12)}px ${below ? clientY + 18 : clientY - tip.offsetHeight - 10}px`;
}
