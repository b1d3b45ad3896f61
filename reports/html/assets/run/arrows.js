// Messages, as arrows between the lanes of the timeline.

/** The kinds of message that decide a failover. Each has a style of its own; the rest are routine. */
const DECISIVE = new Map([
  ["ask", "is the master down?"], ["answer", "the answer"], ["vote-request", "vote request"], ["vote", "vote"],
  ["SLAVEOF", "order to change role"], ["FAILOVER", "order to hand over"],
]);
const ARROWS_WITHIN = 20 * SECOND;
const MOST_ARROWS = 500;
const MOST_NAMED_ARROWS = 60;

/** @param {Message} message */
const styleOf = ({ kind }) => (DECISIVE.has(kind) ? kind.toLowerCase() : "routine");

/** @param {Message} m */
const describeMessage = (m) =>
  `${m.from} → ${m.to}: ${m.text || m.kind}\nsent at ${formatTime(m.sent, 1)}, took ${formatLength(m.at - m.sent)}`;

/** A few words of a message: of "is m1 down? Vote for s2 in epoch 1", "Vote for s2". @param {Message} message */
const gistOf = ({ text }) => text.replace(/^.*[?;] /, "").replace(/( in epoch|[,:] ).*/, "");

/** The messages that are on their way at some time in a stretch. @param {Message[]} messages @param {Stretch} stretch */
const messagesIn = (messages, { from, to }) => messages.slice(countUpTo(messages, from - 1)).filter((m) => m.sent <= to);

/** @param {Timeline} timeline @param {Message[]} messages */
function drawArrows(timeline, messages) {
  const { shown } = timeline;
  const near = shown.to - shown.from <= ARROWS_WITHIN;
  const inView = near ? messagesIn(messages, shown) : [];
  const drawn = inView.length <= MOST_ARROWS ? inView : [];
  const whole = timeline.scene.film.traffic.recorded.some(({ from, to }) => from <= shown.from && shown.to <= to);
  const notes = [
    messages.length > 0 && (!near || drawn !== inView) && "Zoom in to see messages.",
    near && !whole && "This long run has its messages only around key moments.",
  ];
  const styles = new Map(drawn.map((m) => [styleOf(m), DECISIVE.get(m.kind) ?? "other message"]));
  byId("arrow-legend").replaceChildren(
    ...[...styles].map(([style, meaning]) =>
      html("li", {}, svg("svg", {}, svg("line", { class: `arrow ${style}`, y1: "50%", x2: "100%", y2: "50%" })), meaning)),
    html("li", {}, notes.filter(Boolean).join(" ")));

  /** @type {{x: number, y: number, width: number}[]} */
  const named = [];
  const group = svg("svg", { x: timeline.left, width: timeline.width - timeline.left, height: timeline.height, class: "arrows" });
  const labels = [];
  for (const message of drawn) {
    const [x1, x2] = [message.sent, message.at].map((time) => timeline.x(time) - timeline.left);
    const [y1, y2] = [message.from, message.to].map((name) => timeline.wires.get(name) ?? 0);
    group.append(svg("line", { x1, y1, x2, y2, class: `arrow ${styleOf(message)}`, "data-tip": describeMessage(message) }));
    if (drawn.length > MOST_NAMED_ARROWS || x2 - x1 < timeline.unit * 2) continue;
    // A name goes on its arrow, clear of the lanes' own labels and of the names before it.
    const text = timeline.ruler.shorten(gistOf(message), timeline.unit * 12);
    const width = timeline.ruler.width(text);
    const spot = [0.5, 0.35, 0.65, 0.25, 0.75].map((share) => ({ x: x1 + (x2 - x1) * share, y: y1 + (y2 - y1) * share, width }))
      .find(({ x, y }) => x > width / 2 && x + width / 2 < timeline.width - timeline.left &&
        timeline.rows.every((row) => Math.abs(row.top + row.height / 2 - y) > timeline.unit * 0.9) &&
        named.every((other) => Math.abs(other.y - y) > timeline.unit || Math.abs(other.x - x) > (other.width + width) / 2 + 4));
    if (!spot) continue;
    named.push(spot);
    labels.push(svg("text", { x: spot.x, y: spot.y, class: "arrow-name" }, text));
  }
  group.append(...labels);
  return group;
}
