// Messages, as arrows between the lanes of the timeline.

/** @typedef {{name: string, meaning: string, detail: number}} Style the reader chooses a level of detail to draw up to */
/** @typedef {{drawn: Message[], notes: string[]}} Arrows the notes say what is not drawn */

/** @type {Map<string, Style>} by kind of message */
const STYLES = new Map([
  ["vote-request", { name: "vote-request", meaning: "vote request", detail: 1 }],
  ["vote", { name: "vote", meaning: "vote", detail: 1 }],
  ["SLAVEOF", { name: "order", meaning: "order to change role", detail: 1 }],
  ["FAILOVER", { name: "order", meaning: "order to hand over", detail: 1 }],
  ["ask", { name: "ask", meaning: "is the master down?", detail: 2 }],
  ["answer", { name: "answer", meaning: "the answer", detail: 2 }],
]);
const ROUTINE = { name: "routine", meaning: "other message", detail: 3 };
const MOST_ARROWS = 800;
const FEW_ARROWS = 40;

/** @param {Message} message */
const styleOf = ({ kind }) => STYLES.get(kind) ?? ROUTINE;

/** @param {Message} m */
const describeMessage = (m) =>
  `${m.from} → ${m.to}: ${m.text || m.kind}\nsent at ${formatTime(m.sent, 1)}, took ${formatLength(m.at - m.sent)}`;

/** A few words of a message: of "is m1 down? Vote for s2 in epoch 1", "Vote for s2". @param {Message} message */
const gistOf = ({ text }) => text.replace(/^.*[?;] /, "").replace(/( in epoch|[,:] ).*/, "");

/** The messages that are on their way at some time in a stretch. @param {Message[]} messages @param {Stretch} stretch */
const messagesIn = (messages, { from, to }) => messages.slice(countUpTo(messages, from - 1)).filter((m) => m.sent <= to);

/** @param {Timeline} timeline @param {Message[]} messages @returns {Arrows} */
function arrowsOf(timeline, messages) {
  const { shown, closeUp } = timeline;
  const inView = closeUp ? messagesIn(messages, shown) : [];
  const drawn = inView.length <= MOST_ARROWS ? inView : [];
  const { traffic, real } = timeline.run.playback;
  const recorded = (!traffic.votesUntil || shown.to <= traffic.votesUntil) &&
    (Number(control("messages").value) <= 1 || traffic.complete.some(({ from, to }) => from <= shown.from && shown.to <= to));
  const notes = [
    messages.length > 0 && (!closeUp || drawn !== inView) && "Zoom in to see messages.",
    inView.length > FEW_ARROWS && "Click a node's name to see only its messages.",
    real && "A real run shows no messages.",
    closeUp && !real && !recorded && "Messages may be missing here: a large run keeps only those near key moments.",
  ];
  return { drawn, notes: notes.filter((note) => note !== false) };
}

/** @param {Timeline} timeline */
function drawArrows(timeline) {
  const { left, width, height, arrows: { drawn } } = timeline;
  const arrows = drawn.map((message) => {
    const [x1, x2] = [message.sent, message.at].map((time) => timeline.x(time) - left);
    const [from, to] = [message.from, message.to].map((name) => timeline.edges.get(name) ?? [0, 0]);
    const [y1, y2] = from[0] < to[0] ? [from[1], to[0]] : [from[0], to[1]];
    return { message, x1, y1, x2, y2 };
  });
  return svg("svg", { x: left, width: width - left, height, class: `arrows ${drawn.length > FEW_ARROWS ? "swarm" : ""}` },
    ...arrows.map(({ message, ...ends }) => svg("line", { ...ends, class: `arrow ${styleOf(message).name}`, "data-tip": describeMessage(message) })),
    ...(drawn.length > FEW_ARROWS ? [] : nameArrows(timeline, arrows)));
}

/**
 * Puts names on the arrows, where that leaves them clear of the lanes and of each other.
 * @param {Timeline} timeline @param {{message: Message, x1: number, y1: number, x2: number, y2: number}[]} arrows
 */
function nameArrows({ ruler, unit, rows, width, left }, arrows) {
  /** @type {{x: number, y: number, half: number, text: string}[]} */
  const names = [];
  for (const { message, x1, y1, x2, y2 } of arrows) {
    const text = ruler.clip(gistOf(message), unit * 12);
    const half = ruler.width(text) / 2;
    const spots = [0.5, 0.3, 0.7, 0.15, 0.85].map((share) => ({ x: x1 + (x2 - x1) * share, y: y1 + (y2 - y1) * share, half, text }));
    const free = spots.find(({ x, y }) => x > half && x + half < width - left &&
      rows.every((row) => y + unit * 0.4 < row.top || y - unit * 0.4 > row.top + row.height) &&
      names.every((other) => Math.abs(other.y - y) > unit || Math.abs(other.x - x) > other.half + half + 4));
    if (free) names.push(free);
  }
  return names.map(({ x, y, text }) => svg("text", { x, y, class: "arrow-name" }, text));
}
