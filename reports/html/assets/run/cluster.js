// The drawing of the cluster at the cursor: a card for each node, boxed by side of a partition, by
// zone or by host, with lines for links and dots for messages.

/** @typedef {{node: RunNode, tier: number, kind: string, lines: string[], tip: string, link?: Link}} Card */
/** @typedef {Pick<Card, "node" | "tier" | "tip">} Blank */
/** @typedef {{from: string, to: string, kind: string}} Link */
/** @typedef {{title: string, names: string[]}} Box */

/** The rows. Replicas and clients share one, so that their links to a master are straight. */
const TIERS = { sentinels: 0, masters: 1, others: 2 };
const MOST_DOTS = 120;
const MOST_TRAILS = 12;

/** @param {GroupRun} run @param {RunNode} node @param {number} time @returns {Card} */
function cardOf(run, node, time) {
  const state = inForce(node.states, time);
  const tier = node.kind === "sentinel" ? TIERS.sentinels : state.isMaster ? TIERS.masters : TIERS.others;
  const card = { node, tier, tip: placeOf(node) };
  const stopped = stoppedLook(state);
  if (stopped) return { ...card, kind: stopped.kind, lines: [stopped.label] };
  if (node.kind === "sentinel") return sentinelCard(card, state, inForce(run.beliefs.get(node) ?? [], time), time);
  if (node.kind === "client") return clientCard(card, state, time);
  const { master = "", linked } = state;
  const { real } = run.playback;
  const { kind, label } = dataLook(state, real);
  if (state.roleUnknown) return { ...card, kind, lines: [label] };
  if (state.isMaster) return { ...card, kind, lines: ["★ master", state.loading ? "loading" : state.refusal ?? ""] };
  if (real) return { ...card, kind, lines: ["replica", `of ${master}`], link: { from: node.name, to: master, kind: "names" } };
  const link = { from: master, to: node.name, kind: linked ? "stream" : "broken" };
  return { ...card, kind, lines: ["replica", state.loading ? "loading" : linked ? `of ${master}` : "link down"], link };
}

/** @param {Blank} card @param {State} state @param {number} time @returns {Card} */
function clientCard(card, { master = "", linked }, time) {
  const { node } = card;
  const writes = node.writes[countWhile(node.writes, (w) => w.from <= time) - 1];
  const stalled = outageOf(node).some(({ from, to }) => from <= time && time < to) || node.every > 0 && time > writes?.to + Math.max(2 * node.every, SECOND / 2);
  const fate = !writes || (stalled && writes.fate !== "failed") ? "waiting" : writes.fate;
  const words = { waiting: "waiting", acked: "writes OK", lost: "will be lost", unserved: "writes OK", failed: writes?.cause }[fate];
  const link = { from: node.name, to: master, kind: linked ? "writes" : "broken" };
  return { ...card, kind: fate, lines: [master && `to ${master}`, words], link };
}

/** @param {Blank} card @param {State} state @param {Belief} belief @param {number} time @returns {Card} */
function sentinelCard(card, state, belief, time) {
  const { kind, label } = sentinelLook(state, belief);
  if (!belief.master) return { ...card, kind, lines: ["not watching"] };
  const attempt = attemptLook(belief, time);
  const doing = { election: "candidate", leading: "★ leader", held: "must wait" }[attempt?.kind ?? ""];
  const verdict = kind === "watching" ? "" : label.split(" · ")[0];
  const vote = belief.vote && `voted for ${belief.vote} in epoch ${belief.voteEpoch}`;
  return {
    ...card, kind,
    lines: [`master: ${belief.master}`, verdict, doing ?? (vote ? `voted ${belief.vote}` : "")],
    tip: [card.tip, label, attempt?.label, vote, belief.othersDown && `also marks down: ${belief.othersDown}`].filter(Boolean).join("\n"),
    link: { from: card.node.name, to: belief.master, kind: "names" },
  };
}

/**
 * A partition in which no side hears another is drawn as boxes with walls between them. Any other
 * cut is drawn as lines between the nodes.
 * @param {RunNode[]} nodes @param {Network} network @returns {{boxes: Box[], walled: boolean, cuts: Link[], notes: string[]}}
 */
function arrange(nodes, network) {
  const names = nodes.map((node) => node.name);
  const sides = network.sides.map((side) => names.filter((name) => side.includes(name)));
  const cuts = network.cuts.filter(([from, to]) => sides[from].length > 0 && sides[to].length > 0);
  const apart = [...new Set(cuts.flat())].sort((a, b) => a - b).map((index) => sides[index]);
  if (cuts.length > 0 && cuts.length === apart.length * (apart.length - 1) && apart.flat().length === names.length) {
    return { boxes: apart.map((side, i) => ({ title: `side ${i + 1}`, names: side })), walled: true, cuts: [], notes: [] };
  }
  const places = Map.groupBy(nodes, nodes.some((node) => node.zone) ? (node) => node.zone : (node) => node.host);
  const both = (/** @type {number[]} */ [from, to]) => cuts.some((cut) => cut[0] === to && cut[1] === from);
  const once = cuts.filter((cut) => cut[0] < cut[1] || !both(cut));
  return {
    boxes: [...places].map(([title = "", members]) => ({ title, names: members.map((node) => node.name) })),
    walled: false,
    cuts: once.flatMap((cut) => sides[cut[0]].flatMap((from) => sides[cut[1]].map((to) => ({ from, to, kind: both(cut) ? "cut" : "cut one-way" })))),
    notes: once.map((cut) => `✕ Cut ${both(cut) ? "between" : "from"} ${sides[cut[0]].join(", ")} ${both(cut) ? "and" : "to"} ${sides[cut[1]].join(", ")}`),
  };
}

/** Lets a long host name wrap before its dots. @param {string} text */
const breakable = (text) => text.split(/(?=\.)/).flatMap((part, i) => (i ? [html("wbr", {}), part] : [part]));

/** Sides that share no row go one above another, so that their cards stay where they were. @param {Box[]} sides @param {Card[]} cards */
function stackOf(sides, cards) {
  const tiersOf = (/** @type {Box} */ { names }) => cards.filter((card) => names.includes(card.node.name)).map((card) => card.tier);
  const stack = sides.toSorted((a, b) => tiersOf(a)[0] - tiersOf(b)[0]);
  const fits = stack.slice(1).every((side, i) => Math.max(...tiersOf(stack[i])) < Math.min(...tiersOf(side)));
  return fits ? stack.map((side, i) => ({ ...side, title: sides[i].title })) : undefined;
}

class Cluster {
  #drawn = "";
  /** @type {Map<string, Frame>} */
  #frames = new Map();
  /** @type {Map<string, Route>} by the names of their ends */
  #routes = new Map();

  /** @param {GroupRun} run */
  constructor(run) {
    this.run = run;
    const longest = Math.max(...run.nodes.map((node) => this.#brief(node.name).length));
    byId("boxes").style.setProperty("--card", `${clamp(longest * 0.65 + 1, 6, 9.5)}em`);
  }

  /** @param {number} time @param {Message[]} messages those to show on their way, or just arrived @returns {boolean} whether the cards are new */
  draw(time, messages) {
    const cards = this.run.nodes.map((node) => cardOf(this.run, node, time));
    const network = inForce(this.run.playback.networks, time);
    const drawing = JSON.stringify([network.at, cards.map((card) => [card.tier, card.kind, card.lines, card.tip, card.link])]);
    const changed = drawing !== this.#drawn;
    if (changed) this.#drawCards(cards, network);
    this.#drawn = drawing;
    byId("flights").replaceChildren(...messages.slice(0, MOST_DOTS).map((message) => this.#drawFlight(message, time, messages.length <= MOST_TRAILS)));
    const flying = Map.groupBy(messages.filter((message) => message.at > time), styleOf);
    byId("flying").replaceChildren(...[...flying].map(([{ name, meaning }, { length }]) =>
      html("li", {}, svg("svg", {}, svg("circle", { class: `dot ${name}`, cx: "70%", cy: "50%", r: "0.35em" })), `${length} × ${meaning} on the way`)));
    return changed;
  }

  /** @param {Card[]} cards @param {Network} network */
  #drawCards(cards, network) {
    const { boxes: abreast, walled, cuts, notes } = arrange(this.run.nodes, network);
    const stacked = walled ? stackOf(abreast, cards) : undefined;
    const boxes = stacked ?? abreast;
    const element = byId("boxes");
    element.className = [walled && "walled", stacked && "stacked", boxes.length > 1 && "several", boxes.length > 3 && "many", cards.length > 12 && "crowded"].filter(Boolean).join(" ");
    const widths = boxes.map(({ names }) => Math.max(...[...Map.groupBy(cards.filter((c) => names.includes(c.node.name)), (c) => c.tier).values()].map((tier) => tier.length)));
    element.style.gridTemplateColumns = boxes.length > 3 || stacked ? "" : widths.map((width) => `minmax(min(var(--card) + 0.7rem, ${90 / boxes.length}%), ${width}fr)`).join(" ");
    const focused = element.querySelector(":focus")?.getAttribute("data-node");
    element.replaceChildren(...boxes.map(({ title, names }) => html("div", { class: "box" },
      html("div", { class: "box-title" }, ...breakable(title)),
      ...Object.values(TIERS).map((tier) => html("div", { class: "tier" },
        ...cards.filter((card) => card.tier === tier && names.includes(card.node.name)).map((card) => this.#drawCard(card, title)))))));
    if (focused) /** @type {HTMLElement | null} */ (element.querySelector(`[data-node="${CSS.escape(focused)}"]`))?.focus({ preventScroll: true });
    byId("cuts").replaceChildren(...notes.map((note) => html("li", {}, note)));
    this.#drawLinks(cards, network, cuts);
  }

  /** @param {Card[]} cards @param {Network} network @param {Link[]} cuts */
  #drawLinks(cards, network, cuts) {
    const element = byId("boxes");
    const origin = element.getBoundingClientRect();
    this.#routes.clear();
    for (const card of element.querySelectorAll(".card")) {
      const { left, top, width, height } = card.getBoundingClientRect();
      this.#frames.set(card.getAttribute("data-node") ?? "", { x: left - origin.left + width / 2, y: top - origin.top + height / 2, width, height });
    }
    const sideOf = (/** @type {string} */ name) => network.sides.findIndex((side) => side.includes(name));
    const isCut = (/** @type {Link} */ { from, to }) => network.cuts.some((cut) => cut.includes(sideOf(from)) && cut.includes(sideOf(to)) && sideOf(from) !== sideOf(to));
    const silent = cards.filter((card) => ["down", "paused", "absent"].includes(card.kind)).map((card) => card.node.name);
    const isBroken = (/** @type {Link} */ link) => isCut(link) || silent.includes(link.from) || silent.includes(link.to);
    const links = [
      ...cards.flatMap((card) => card.link ?? []).map((link) => (link.kind !== "names" && isBroken(link) ? { ...link, kind: "broken" } : link)),
      ...(cuts.length <= MOST_TRAILS ? cuts : []),
    ];
    byId("links").replaceChildren(...links.flatMap((link) => {
      const route = this.#route(link);
      if (!route) return [];
      const [line, { x, y }] = [svg("path", { class: `link ${link.kind}`, d: route.d }), route.along(0.5)];
      return link.kind.startsWith("cut") ? [line, svg("text", { x, y, class: "cross" }, "✕")] : [line];
    }));
  }

  /** @param {{from: string, to: string}} ends */
  #route({ from, to }) {
    const [a, b, key] = [this.#frames.get(from), this.#frames.get(to), `${from} ${to}`];
    if (a && b && a !== b && !this.#routes.has(key)) this.#routes.set(key, routeBetween(a, b, [...this.#frames.values()]));
    return this.#routes.get(key);
  }

  /** @param {Message} message @param {number} time @param {boolean} withTrail */
  #drawFlight(message, time, withTrail) {
    const [route, style, arrived] = [this.#route(message), styleOf(message).name, message.at <= time];
    const flight = svg("g", { class: arrived ? "arrived" : "", "data-tip": describeMessage(message) });
    if (route && withTrail) flight.append(svg("path", { class: `arrow ${style}`, d: route.d }));
    if (route && !arrived) {
      const { x, y } = route.along(0.1 + (0.8 * (time - message.sent)) / (message.at - message.sent));
      flight.append(svg("circle", { class: `dot ${style}`, cx: x, cy: y, r: "0.35em" }));
    }
    return flight;
  }

  /** @param {Card} card @param {string} boxTitle */
  #drawCard({ node, kind, lines, tip }, boxTitle) {
    const place = [node.host, node.zone].filter((name) => name && name !== boxTitle).join(", ");
    return html("button", { type: "button", class: `card ${node.kind} is-${kind}`, "data-node": node.name, "data-tip": tip },
      html("b", {}, ...breakable(this.#brief(node.name))), ...(place ? [html("small", {}, ...breakable(place))] : []),
      ...lines.filter(Boolean).map((line) => html("span", {}, ...breakable(this.#brief(line)))));
  }

  /** Leaves the group's name out of its nodes' default names. @param {string} text */
  #brief(text) {
    return text.replace(/\S+(-[mrc]\d+)$/, (name, end) => (name === this.run.group.name + end ? end.slice(1) : name));
  }
}
