// The ways of lines between the cluster's cards. A line that passed under a third card would seem to end there.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Frame a card's centre and size */
/** @typedef {{d: string, along: (share: number) => Point}} Route an SVG path, and the points on it */

/** A line turns so many pixels from a card's corner: the first if there is room, or else the second. */
const CLEARANCES = [7, 2];
/** A turn is worth a detour of so many pixels, divided by its clearance. */
const TURN_COST = 60;
/** Among more cards, lines are straight: there are too many to follow, and to search. */
const MOST_OBSTACLES = 16;

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** The way from the edge of one card to that of another. @param {Frame} a @param {Frame} b @param {Frame[]} all @returns {Route} */
function routeBetween(a, b, all) {
  const level = Math.abs(a.y - b.y) < a.height / 2;
  const side = level ? Math.sign(a.x - b.x) : Math.sign(b.y - a.y);
  /** @param {Frame} own @param {Frame} other @param {number} edge 1 for the bottom, -1 for the top */
  const endOn = (own, other, edge) => ({ x: own.x + clamp((other.x - own.x) / 7, -own.width * 0.4, own.width * 0.4), y: own.y + (edge * own.height) / 2 });
  const [from, to] = [endOn(a, b, side), endOn(b, a, level ? side : -side)];
  if (!level) return lineThrough(all.length > MOST_OBSTACLES ? [from, to] : wayRound(from, to, all));
  // Within a row it bows, upwards when it goes right, so that it passes the cards between and the way back.
  return bowOver(from, to, side * Math.min(a.height * 0.4 + Math.abs(to.x - from.x) / 8, a.height));
}

/** @param {Point} from @param {Point} to @param {number} depth @returns {Route} */
function bowOver(from, to, depth) {
  const bend = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + depth };
  return { d: `M${from.x} ${from.y}Q${bend.x} ${bend.y} ${to.x} ${to.y}`, along: (share) => partWay(partWay(from, bend, share), partWay(bend, to, share), share) };
}

/** @param {Point} a @param {Point} b @param {number} share */
const partWay = (a, b, share) => ({ x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share });

/** @param {Point[]} points @returns {Route} */
function lineThrough(points) {
  const lengths = points.slice(1).map((point, i) => distance(points[i], point));
  const whole = lengths.reduce((sum, length) => sum + length);
  /** @param {number} share */
  const along = (share) => {
    let [i, left] = [0, share * whole];
    while (i < lengths.length - 1 && left > lengths[i]) left -= lengths[i++];
    return partWay(points[i], points[i + 1], left / (lengths[i] || 1));
  };
  return { d: `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`, along };
}

/** Whether a straight line enters a card. One that only touches its edge does not. @param {Point} a @param {Point} b @param {Frame} card */
function crosses(a, b, card) {
  /** The shares of the line between which it is level with the card. @param {"x" | "y"} axis @param {number} size */
  const within = (axis, size) => [-1, 1].map((edge) => (card[axis] + edge * (size / 2 - 0.5) - a[axis]) / (b[axis] - a[axis]));
  const [across, down] = [within("x", card.width), within("y", card.height)];
  return Math.max(Math.min(...across), Math.min(...down), 0) < Math.min(Math.max(...across), Math.max(...down), 1);
}

/** The shortest way that enters no card, by A* over their corners. If there is none, the straight one. @param {Point} from @param {Point} to @param {Frame[]} cards */
function wayRound(from, to, cards) {
  const isClear = (/** @type {Point} */ a, /** @type {Point} */ b) => !cards.some((card) => crosses(a, b, card));
  if (isClear(from, to)) return [from, to];
  const corners = cards.flatMap(({ x, y, width, height }) => CLEARANCES.flatMap((gap) => [-1, 1].flatMap((right) => [-1, 1].map((down) =>
    ({ point: { x: x + right * (width / 2 + gap), y: y + down * (height / 2 + gap) }, toll: TURN_COST / gap })))));
  const open = new Set([...corners, { point: to, toll: 0 }].map((stop) => ({ ...stop, cost: Infinity, way: [from, to] })));
  const estimate = (/** @type {{cost: number, point: Point}} */ { cost, point }) => cost + distance(point, to);
  let here = { point: from, toll: 0, cost: 0, way: [from] };
  while (here.point !== to) {
    for (const stop of open) {
      const cost = here.cost + distance(here.point, stop.point) + stop.toll;
      if (cost < stop.cost && isClear(here.point, stop.point)) Object.assign(stop, { cost, way: [...here.way, stop.point] });
    }
    here = [...open].reduce((best, stop) => (estimate(stop) <= estimate(best) ? stop : best));
    open.delete(here);
  }
  return here.way;
}
