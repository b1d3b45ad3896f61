// The timeline: a lane for each node, under rows for faults, phases and the number of masters.
// It is drawn anew when the zoom changes. Scrubbing moves only the cursor.

/** @typedef {{top: number, height: number, name: string, spans: Span[], marks: Line[], node?: RunNode}} Row */
/** @typedef {[number, number]} Extent the left and right of something drawn, or its top and bottom */

/** A zoom to this or less is a close-up: events are marked, and the lanes make room for messages. */
const CLOSE_UP = 3 * SECOND;
/** Up to so many steps get the rows that their names need. More share three. */
const FEW_STEPS = 12;
/** The height of a row of steps, in rem. In the playground a finger must be able to hold one. */
const STEP_ROW = matchMedia("(pointer: coarse)").matches ? 1.9 : 1.3;

class Timeline {
  /** @type {Row[]} */
  rows = [];
  /** @type {Map<string, Extent>} the top and bottom of each node's lane */
  edges = new Map();
  /** @type {Stretch} */
  shown;
  height = 0;
  closeUp = false;
  /** @type {Arrows} */
  arrows = { drawn: [], notes: [] };

  /** @param {GroupRun} run @param {HTMLElement} element @param {RunNode[]} named all nodes on its time axis, for whose names it leaves room */
  constructor(run, element, named) {
    this.run = run;
    this.element = element;
    this.lanes = lanesOf(run);
    this.unit = rem();
    this.ruler = new Ruler(this.element);
    this.width = this.element.clientWidth;
    const roomFor = (/** @type {string[]} */ names) => Math.max(...["masters", ...names].map((name) => this.ruler.width(name))) + this.unit * 0.8;
    const least = roomFor(named.map((node) => node.name));
    /** Where the lanes begin. It is 0 if the names are too long to stand beside them: then they stand above. */
    this.left = least > this.width * 0.3 ? 0 : Math.max(least, Math.min(roomFor(named.map(titleOf)), this.width / 4));
    this.axisHeight = this.unit * 1.5;
    this.shown = { from: 0, to: run.playback.duration };
    this.faultRows = this.#packFaults(run.faults.length > FEW_STEPS ? 3 : FEW_STEPS).filter((row) => row.length > 0).length;
  }

  #layOut() {
    const { unit, run, lanes } = this;
    const crowded = lanes.length > 12;
    const [bar, gap] = [unit * (crowded || this.closeUp ? 1.15 : 1.45), unit * (crowded || this.closeUp ? 0.15 : 0.3)];
    const between = this.closeUp ? unit * clamp(8 / run.beliefs.size - 0.4, 0.15, 2.4) : gap;
    /** @param {string} name @param {number} height @param {Partial<Row>} row */
    const add = (name, height, row) => {
      if (name && row.node && this.left === 0) this.height += unit * 1.15;
      this.rows.push({ top: this.height, height, name, spans: [], marks: [], ...row });
      this.height += height;
    };
    this.rows = [];
    this.height = this.axisHeight;
    for (const [i, spans] of this.#packFaults(this.faultRows).entries()) add(i ? "" : "steps", unit * STEP_ROW, { spans });
    for (const [name, spans] of Object.entries({ phases: run.group.phases, masters: run.group.intervals })) {
      if (spans.length === 0) continue;
      this.height += gap;
      add(name, unit * 1.2, { spans });
    }
    for (const [i, { node, spans, under, marks }] of lanes.entries()) {
      if (node.kind !== lanes[i - 1]?.node.kind) this.height += gap + unit * 0.45;
      else this.height += node.kind === "sentinel" ? between : gap;
      add(titleOf(node), bar, { node, spans, marks });
      const top = this.height - bar;
      const shown = this.visible(under).filter((span) => span.kind !== "held" || this.x(span.to) - this.x(span.from) > 6);
      const thin = crowded && this.shown.to - this.shown.from > 100 * SECOND;
      if ((crowded ? shown : under).length > 0) add("", unit * (thin ? 0.45 : 1.1), { node, spans: shown });
      this.edges.set(node.name, [top, this.height - 1]);
    }
    this.height += gap;
  }

  /** Puts each step in view in the first row with room for its name, or else in the least full. @param {number} count */
  #packFaults(count) {
    const rows = Array.from({ length: count }, () => /** @type {Span[]} */ ([]));
    const ends = rows.map(() => 0);
    for (const fault of this.visible(this.run.faults)) {
      const [left, right] = this.extent(fault);
      const start = this.#labelStart(left, fault.text);
      const free = ends.findIndex((end) => end <= start + 1);
      const index = free >= 0 ? free : ends.indexOf(Math.min(...ends));
      ends[index] = Math.max(right, start + this.ruler.width(fault.text) + this.unit * 1.6); // with the grip of a handle
      rows[index].push({ ...fault, kind: "fault", label: fault.text });
    }
    return rows;
  }

  /** A step's name begins with the step, or earlier if it would then run off the end. @param {number} left @param {string} label */
  #labelStart(left, label) {
    return clamp(this.width - this.ruler.width(label) - 10, this.left, left);
  }

  /** @param {number} time */
  x(time) {
    return this.left + ((time - this.shown.from) / (this.shown.to - this.shown.from)) * (this.width - this.left);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.shown.from + ((x - this.left) / (this.width - this.left)) * (this.shown.to - this.shown.from);
  }

  /** Where a stretch is drawn: wide enough to be seen, and within the frame. @param {Stretch} stretch @returns {Extent} */
  extent({ from, to }) {
    const left = clamp(this.x(from), this.left, this.width - 2);
    return [left, clamp(this.x(to), left + 2, this.width)];
  }

  /** @template {Stretch} T @param {T[]} stretches */
  visible(stretches) {
    return stretches.filter(({ from, to }) => (to > this.shown.from || from === this.shown.from) && from <= this.shown.to);
  }

  /** @param {Stretch} shown @param {Message[]} messages */
  draw(shown, messages) {
    this.shown = shown;
    this.closeUp = shown.to - shown.from <= CLOSE_UP;
    this.#layOut();
    const labels = svg("g", { class: "labels" });
    const rows = this.rows.slice(this.faultRows).flatMap((row) => this.#drawRow(row, labels));
    this.element.style.height = `${this.height}px`;
    this.element.closest(".panel")?.classList.toggle("close-up", this.closeUp);
    this.arrows = arrowsOf(this, messages);
    this.element.querySelector(".lanes")?.replaceChildren(
      this.#drawAxis(), ...this.#drawBands(), ...rows, this.#drawFaults(), drawArrows(this), labels, this.#drawNames(), ...this.#drawEnd());
  }

  #drawNames() {
    const above = this.left === 0;
    const room = above ? this.width : this.left - 4;
    return svg("g", { class: "names" }, ...this.rows.filter((row) => row.name && (row.node || !above)).map(({ name, node, top, height }) => {
      const [own, place] = (this.ruler.fit(name, room) || this.ruler.shorten(node?.name ?? name, room)).split(/(?= · )/);
      /** @type {Attributes} */
      const kind = node ? { class: "node", "data-node": node.name } : { class: "muted" };
      return svg("text", { x: 0, y: above ? top - this.unit * 0.6 : top + height / 2, ...kind }, own, svg("tspan", {}, place ?? ""));
    }));
  }

  /** Beside a longer run, covers the time after this one's end, which is not a time in which nothing happened. */
  #drawEnd() {
    const { duration } = this.run.playback;
    if (duration >= this.shown.to) return [];
    const [left, right] = this.extent({ from: duration, to: this.shown.to });
    return [
      svg("path", { class: "ended", d: box([left, right], this.axisHeight, this.height - this.axisHeight) }),
      svg("text", { class: "muted", x: left + 6, y: (this.axisHeight + this.height) / 2 }, this.ruler.fit(`ended · at ${formatLength(duration)}`, right - left - 8)),
    ];
  }

  /** @param {number} time */
  moveCursor(time) {
    const cursor = byId("cursor");
    cursor.hidden = time < this.shown.from || time > this.shown.to;
    cursor.style.translate = `${this.x(time)}px`;
  }

  #drawAxis() {
    const { from, to } = this.shown;
    const least = ((to - from) * (this.ruler.width(formatTime(to, (to - from) / 20)) + this.unit * 2)) / (this.width - this.left);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const axis = svg("g", { class: "axis" });
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
      const [x, label] = [this.x(time), formatTime(time, step)];
      axis.append(svg("path", { d: `M${x} ${this.unit * 0.2}V${this.height}` }));
      if (x + this.ruler.width(label) + 4 < this.width) axis.append(svg("text", { x: x + 4, y: this.unit * 0.65 }, label));
    }
    return axis;
  }

  /** Shades the lanes while the network is split, and the data nodes' while two are masters. */
  #drawBands() {
    const data = this.rows.filter((row) => row.node?.kind === "data");
    const [top, last] = [data[0].top - 4, data[data.length - 1]];
    /** @param {string} kind @param {Stretch[]} stretches @param {number} y @param {number} bottom */
    const band = (kind, stretches, y, bottom) =>
      svg("path", { class: kind, d: this.visible(stretches).map((s) => box(this.extent(s), y, bottom - y)).join("") });
    return [
      band("split-band", this.run.faults.filter((fault) => fault.splits), this.axisHeight, this.height),
      band("masters-band", this.run.group.intervals.filter((spell) => spell.kind !== "no-master"), top, last.top + last.height + 4),
    ];
  }

  /** Names each step as far as there is room, and rules a line under its start unless they are many. */
  #drawFaults() {
    const group = svg("g", { class: "faults" });
    const rows = this.rows.slice(0, this.faultRows);
    const many = rows.flatMap((row) => row.spans).length > FEW_STEPS;
    const bands = [], starts = [];
    for (const { spans, top, height } of rows) {
      let taken = 0;
      for (const [i, span] of spans.entries()) {
        const [left, right] = this.extent(span);
        const start = clamp(this.#labelStart(left, span.label), taken, left);
        const label = this.ruler.clip(span.label, (spans[i + 1] ? this.extent(spans[i + 1])[0] : this.width) - start - 8);
        taken = start + this.ruler.width(label) + 8;
        bands.push(box([left, right], top + 1, height - 2));
        if (span.from >= this.shown.from) starts.push(`M${left} ${top + 1}V${many ? top + height - 1 : this.height}`);
        if (label) group.append(svg("text", { x: start + 5, y: top + height / 2, class: start < left ? "early" : "" }, label));
      }
    }
    group.prepend(svg("path", { class: "fault", d: bands.join("") }), svg("path", { class: "fault-start", d: starts.join("") }));
    return group;
  }

  /** Draws all spans of a kind as one path, so that thousands stay cheap. @param {Row} row @param {Element} labels */
  #drawRow(row, labels) {
    const spans = this.visible(row.spans);
    const taken = this.#drawMarks(row, labels);
    for (const span of row.height < this.unit ? [] : spans) {
      const gaps = gapsIn(this.extent(span), taken);
      const [left, right] = gaps.find(([from, to]) => this.ruler.fit(span.label, to - from - 7)) ?? [0, 0];
      const label = this.ruler.fit(span.label, right - left - 7);
      if (label) labels.append(svg("text", { x: left + 4, y: row.top + row.height / 2, class: `on-${span.kind}` }, label));
    }
    // Short spans go on top, or those narrower than a pixel would be lost under their neighbours.
    const total = (/** @type {Span[]} */ list) => list.reduce((sum, span) => sum + span.to - span.from, 0);
    return [...Map.groupBy(spans, (span) => span.kind)].sort(([, a], [, b]) => total(b) - total(a)).map(([kind, list]) => {
      const extents = new Map(list.map((span) => this.extent(span)).map((e) => [`${Math.round(e[0])} ${Math.round(e[1])}`, e]));
      const d = [...extents.values()].map(([left, right]) => box([left, Math.max(right - 1, left + 2)], row.top, row.height - 1));
      return svg("path", { class: `span ${kind}`, d: d.join("") });
    });
  }

  /** Marks a row's events, and names those that have room. @param {Row} row @param {Element} labels @returns {Extent[]} */
  #drawMarks(row, labels) {
    const { from, to } = this.shown;
    if (!this.closeUp) return [];
    const [y, size] = [row.top + row.height / 2, this.unit * 0.3];
    /** @type {{x: number, texts: string[]}[]} */
    const clusters = [];
    for (const { at, mark = "" } of row.marks.slice(countUpTo(row.marks, from - 1), countUpTo(row.marks, to))) {
      const [x, last] = [this.x(at), clusters.at(-1)];
      if (last && x - last.x < size) last.texts.push(mark);
      else clusters.push({ x, texts: [mark] });
    }
    return clusters.map(({ x, texts }, i) => {
      const label = this.ruler.fit(texts.join(" · "), (clusters[i + 1]?.x ?? this.width) - x - size * 3 - 8);
      const width = label ? this.ruler.width(label) + 6 : 0;
      if (label) {
        labels.append(svg("rect", { class: "tag", x, y: y - this.unit * 0.5, width: size + 2 + width, height: this.unit, rx: size }),
          svg("text", { x: x + size + 4, y, class: "event" }, label));
      }
      labels.append(svg("path", { class: "mark", d: `M${x - size} ${y}l${size} ${-size}l${size} ${size}l${-size} ${size}z` }));
      return [x - size, x + size + width + 2];
    });
  }

  /** Says what is under a point. @param {number} x @param {number} y */
  describe(x, y) {
    const row = this.rows.find(({ top, height }) => y >= top && y < top + height);
    if (!row) return "";
    const { node } = row;
    if (x < this.left) return node ? placeOf(node) : "";
    const marks = this.closeUp ? row.marks.filter((mark) => Math.abs(this.x(mark.at) - x) < 6) : [];
    const spans = this.visible(row.spans).filter((span) => this.extent(span)[0] - 2 <= x && x <= this.extent(span)[1] + 2);
    const length = (/** @type {Span} */ { from, to }) => (to > from ? ` to ${formatTime(to)} (${formatLength(to - from)})` : "");
    return [
      ...marks.map((mark) => `${formatTime(mark.at, 1)} ${mark.text}`),
      ...spans.slice(0, 6).map((span) => `${span.label}: ${formatTime(span.from)}${length(span)}`),
    ].join("\n");
  }
}

/** @param {Extent} extent @param {number} top @param {number} height */
const box = ([left, right], top, height) => `M${left.toFixed(1)} ${top.toFixed(1)}H${right.toFixed(1)}v${height.toFixed(1)}H${left.toFixed(1)}z`;

/** The parts of an extent that none of the taken ones, which are in order, covers. @param {Extent} extent @param {Extent[]} taken */
function gapsIn([left, right], taken) {
  const gaps = [];
  for (const [start, end] of [...taken, [right, right]]) {
    if (Math.min(start, right) > left) gaps.push([left, Math.min(start, right)]);
    left = Math.max(left, end);
  }
  return gaps;
}

/** @param {RunNode} node */
const titleOf = ({ name, host, zone }) => [name, zone ?? host].filter(Boolean).join(" · ");

/** @param {RunNode} node */
const placeOf = ({ name, host, zone }) => `${name}${host ? ` on host ${host}` : ""}${zone ? ` in zone ${zone}` : ""}`;

/** Lists the kinds of span and arrow that timelines show. @param {Timeline[]} timelines */
function drawLegend(timelines) {
  const kinds = new Set(timelines.flatMap((timeline) => timeline.rows.flatMap((row) => timeline.visible(row.spans).map((span) => span.kind))));
  const meanings = new Map(LEGEND);
  if (timelines[0].run.playback.clock) meanings.set("two-masters", "two masters"); // logs do not show which took writes
  byId("legend").replaceChildren(...[...meanings].filter(([kind]) => kinds.has(kind)).map(([kind, meaning]) =>
    html("li", {}, svg("svg", {}, svg("rect", { class: `span ${kind}`, width: "100%", height: "100%" })), meaning)));
  byId("arrow-legend").replaceChildren(
    ...[...new Set(timelines.flatMap(({ arrows }) => arrows.drawn.map(styleOf)))].map(({ name, meaning }) =>
      html("li", {}, svg("svg", {}, svg("line", { class: `arrow ${name}`, y1: "50%", x2: "100%", y2: "50%" })), meaning)),
    html("li", {}, [...new Set(timelines.flatMap(({ arrows }) => arrows.notes))].join(" ")));
}
