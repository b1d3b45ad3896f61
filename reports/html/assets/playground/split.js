// Partitions: a stroke across the cluster, or nodes picked one by one.

/** A pointer that moves fewer pixels than this has clicked. */
const LEAST_STROKE = 24;

/** Closes a stroke that nearly meets itself, and carries any other on from both ends. @param {Point[]} stroke */
function borderOf(stroke) {
  const [first, last] = [stroke[0], stroke[stroke.length - 1]];
  if (distance(first, last) < Math.max(...stroke.map((point) => distance(first, point))) / 2) return [...stroke, first];
  const beyond = (/** @type {Point[]} */ [end, ...rest]) => {
    const before = rest.find((point) => distance(point, end) > 2 * LEAST_STROKE) ?? rest[rest.length - 1];
    return { x: end.x + (end.x - before.x) * 1000, y: end.y + (end.y - before.y) * 1000 };
  };
  return [beyond(stroke), ...stroke, beyond(stroke.toReversed())];
}

/** Two points are apart if the way between them crosses the border an odd number of times. @param {Point} a @param {Point} b @param {Point[]} border */
function areApart(a, b, border) {
  /** @param {Point} from @param {Point} to @param {Point} point */
  const isLeft = (from, to, point) => (to.x - from.x) * (point.y - from.y) > (to.y - from.y) * (point.x - from.x);
  const crossings = border.slice(1).filter((to, i) => isLeft(a, b, border[i]) !== isLeft(a, b, to) && isLeft(border[i], to, a) !== isLeft(border[i], to, b));
  return crossings.length % 2 === 1;
}

const nodeCards = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#cluster .card")]);

/** The nodes on the smaller side of a stroke, which is in the coordinates of the window. @param {Point[]} stroke */
function cutOffBy(stroke) {
  const border = borderOf(stroke);
  const centres = nodeCards().map((card) => {
    const { x, y, width, height } = card.getBoundingClientRect();
    return { name: card.dataset.node ?? "", x: x + width / 2, y: y + height / 2 };
  });
  const { near = [], far = [] } = Object.groupBy(centres, (centre) => (areApart(centres[0], centre, border) ? "far" : "near"));
  return (near.length < far.length ? near : far).map(({ name }) => name);
}

/** @param {string[]} names */
const cutOff = (names) => act({ action: "partition", sides: [names, ["others"]] });

class Splitter {
  /** Whether a click on a node picks it, and does not open its menu. */
  picking = false;
  /** @type {string[]} */
  #picked = [];

  bind() {
    byId("split").addEventListener("click", () => this.#setPicking(true));
    byId("split-cancel").addEventListener("click", () => this.#setPicking(false));
    byId("split-done").addEventListener("click", () => this.#finish());
    byId("heal").addEventListener("click", () => act({ action: "heal" }));
    byId("cluster").addEventListener("pointerdown", (event) => this.#draw(event));
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.picking && this.#setPicking(false));
    playground.on("change", () => this.picking && this.#setPicking(false));
    playground.on("cursor", () => this.#mark());
  }

  /** @param {string} name */
  toggle(name) {
    this.#pick(this.#picked.includes(name) ? this.#picked.filter((other) => other !== name) : [...this.#picked, name]);
  }

  /** @param {boolean} picking */
  #setPicking(picking) {
    this.picking = picking;
    playground.player.pause();
    byId("stage").classList.toggle("picking", picking);
    this.#pick([]);
    (picking ? nodeCards()[0] : byId("split")).focus({ preventScroll: true });
  }

  /** @param {string[]} names */
  #pick(names) {
    this.#picked = names;
    this.#mark();
  }

  #mark() {
    const cards = nodeCards();
    for (const card of cards) {
      const picked = this.#picked.includes(card.dataset.node ?? "");
      card.classList.toggle("picked", picked);
      card.ariaPressed = this.picking ? String(picked) : null;
    }
    control("split-done").disabled = this.#picked.length === 0 || this.#picked.length === cards.length;
    const whole = inForce(playground.player.playback.networks, playground.cursor).cuts.length === 0;
    if (whole && document.activeElement === byId("heal")) byId("split").focus({ preventScroll: true });
    byId("heal").hidden = whole;
  }

  #finish() {
    const names = this.#picked;
    if (this.picking) this.#setPicking(false);
    else this.#pick([]);
    if (names.length > 0) cutOff(names);
    else notify("To split the network, draw a line with nodes on both sides of it.");
  }

  /** @param {PointerEvent} down */
  #draw(down) {
    if (down.button !== 0 || !down.isPrimary) return;
    const cluster = byId("cluster");
    playground.player.pause(); // or the node may be gone from under the pointer
    const stroke = [{ x: down.clientX, y: down.clientY }];
    const drawing = new AbortController();
    /** @param {"pointermove" | "pointerup" | "pointercancel"} kind @param {(event: PointerEvent) => void} listener */
    const during = (kind, listener) => addEventListener(kind, listener, { signal: drawing.signal });
    const end = () => {
      drawing.abort();
      byId("stroke").removeAttribute("points");
    };
    during("pointermove", ({ clientX: x, clientY: y }) => {
      if (stroke.length === 1 && distance(stroke[0], { x, y }) < LEAST_STROKE) return;
      cluster.setPointerCapture(down.pointerId); // so that the release is no click on a node
      stroke.push({ x, y });
      byId("stroke").setAttribute("points", stroke.map((point) => `${point.x},${point.y}`).join(" "));
      this.#pick(cutOffBy(stroke));
    });
    during("pointerup", () => (end(), stroke.length > 1 && this.#finish()));
    during("pointercancel", () => (end(), stroke.length > 1 && this.#pick([])));
  }
}

const splitter = new Splitter();
