// The run as the page receives it; playback.go is the other side. Times are microseconds since time 0.

/**
 * @typedef {object} View what the player shows
 * @property {Playback} playback
 * @property {Record<string, Figure[]>} [figures] by group
 * @property {string} [summary] HTML for #summary, unless the page came with it
 * @property {string} [tables] HTML for #tables, likewise
 *
 * @typedef {object} Playback
 * @property {number} duration
 * @property {boolean} real a run on real servers, which shows neither messages nor links
 * @property {Clock} [clock] of a run that was read from logs
 * @property {RunNode[]} nodes
 * @property {Group[]} groups
 * @property {number} firstGroup the index of the one to show first
 * @property {Fault[]} faults
 * @property {Network[]} networks
 * @property {Moment[]} moments
 * @property {Line[]} log
 * @property {Traffic} traffic
 *
 * @typedef {object} RunNode
 * @property {string} name
 * @property {"data" | "sentinel" | "client"} kind
 * @property {string} [host]
 * @property {string} [zone]
 * @property {string} [group]
 * @property {State[]} states
 * @property {{group: string, beliefs: Belief[]}[]} watches
 * @property {Writes[]} writes
 * @property {number} every how often a client writes; 0 for a real application
 * @property {Stretch} outage its longest wait for an acknowledgement
 *
 * @typedef {object} State a node's state from a time on
 * @property {number} at
 * @property {"running" | "paused" | "down" | "powered-off" | "absent"} status
 * @property {boolean} [isMaster] its last role, if it does not run
 * @property {string} [master] whom a replica follows, or a client takes for master
 * @property {boolean} [linked] whether it is connected to that node
 * @property {boolean} [loading]
 * @property {string} [refusal] why a master takes no writes
 * @property {boolean} [tilt]
 * @property {boolean} [roleUnknown]
 *
 * @typedef {object} Belief what a sentinel believes about a group from a time on
 * @property {number} at
 * @property {string} [master] absent while it does not watch the group
 * @property {string} [suspect] the master that it marks down
 * @property {boolean} [odown]
 * @property {string} [failover] the state of its own attempt
 * @property {number} [retryAt] set while only the hold-off keeps it from starting an election
 * @property {string} [vote]
 * @property {number} [voteEpoch]
 * @property {string} [othersDown] the replicas and peers that it marks down
 *
 * @typedef {{zero: number, lineGap: number}} Clock time 0 as a time of day, or else the time between lines that have none
 * @typedef {{name: string, text: string, headline: boolean, phase: boolean, unit?: "ms" | "count", value: number, atLeast: boolean, harm: boolean}} Figure
 *   figures.go says what its fields mean
 * @typedef {{from: number, to: number}} Stretch
 * @typedef {Stretch & {fate: "acked" | "lost" | "unserved" | "failed", count: number, node: string, cause: string}} Writes
 * @typedef {Stretch & {kind: string, label: string}} Span
 * @typedef {Stretch & {epoch: number, candidate: string}} Election
 * @typedef {{name: string, intervals: Span[], phases: Span[], elections: Election[], story: Finding[]}} Group
 * @typedef {{at: number, text: string, repeats: string, details: string[], setting: string, advice: string, certainty: "seen" | "inferred" | "unknown", epoch: number}} Finding
 * @typedef {Stretch & {step: number, text: string, nodes: string[], groups: string[], splits: boolean}} Fault
 *   step is its index in the scenario, or -1; with no groups it concerns all
 * @typedef {{at: number, sides: string[][], cuts: [number, number][]}} Network cuts go from one side to another
 * @typedef {{at: number, group?: string, text: string}} Moment
 * @typedef {{at: number, group?: string, node: string, text: string, mark?: string, epoch?: number}} Line
 *   a mark labels it on its lane; epoch is one that a sentinel enters
 *
 * @typedef {object} Traffic messages in order of arrival, a column for each field
 * @property {Stretch[]} complete when none but votes and orders can be missing
 * @property {number} votesUntil if not 0, when there was no more room for those
 * @property {number[]} gap since the arrival before
 * @property {number[]} delay
 * @property {number[]} from this and the next four are indexes in words
 * @property {number[]} to
 * @property {number[]} group
 * @property {number[]} kind
 * @property {number[]} text
 * @property {string[]} words
 *
 * @typedef {{sent: number, at: number, from: string, to: string, kind: string, text: string}} Message
 *
 * @typedef {object} GroupRun the part of the playback that concerns one group
 * @property {Playback} playback
 * @property {Group} group
 * @property {RunNode[]} nodes
 * @property {Map<RunNode, Belief[]>} beliefs
 * @property {Fault[]} faults
 * @property {Moment[]} moments
 * @property {Line[]} log
 * @property {Message[]} messages
 */

/** @type {{now?: Clock}} */
const logsClock = {};

/** Go writes an empty list as null. This puts the lists back. @param {object} value */
function restoreLists(value) {
  const fields = /** @type {Record<string, unknown>} */ (value);
  if (Array.isArray(value) && typeof value[0] !== "object" && value[0] !== undefined) return;
  for (const [key, field] of Object.entries(fields)) {
    if (field === null) fields[key] = [];
    else if (typeof field === "object") restoreLists(field);
  }
}

/** @param {Playback} playback @param {Group} group @returns {GroupRun} */
function groupRunOf(playback, group) {
  /** @type {GroupRun["beliefs"]} */
  const beliefs = new Map();
  for (const node of playback.nodes) {
    const watch = node.watches.find((w) => w.group === group.name);
    if (watch) beliefs.set(node, watch.beliefs);
  }
  const nodes = playback.nodes.filter((node) => node.group === group.name || beliefs.has(node));
  const names = new Set(nodes.map((node) => node.name));
  const concerns = (/** @type {{group?: string}} */ item) => !item.group || item.group === group.name;
  const messages = unpackMessages(playback.traffic, group.name, names);
  const faults = playback.faults.filter(({ groups, nodes }) =>
    (groups.length > 0 ? groups.includes(group.name) : nodes.length === 0 || nodes.some((name) => names.has(name))));
  const moments = [
    ...faults.map(({ from, text }) => ({ at: from, text: `Step: ${text}.` })),
    ...playback.moments.filter(concerns),
    ...group.elections.flatMap((election) => requestsInFlight(election, messages) ?? []),
  ];
  // A sentinel has one epoch for all its groups, so most of its new epochs are other groups' news.
  const epochs = new Set(group.elections.map(({ epoch }) => epoch));
  const isOwn = (/** @type {Line} */ { epoch }) => !epoch || epochs.has(epoch) || playback.groups.length === 1;
  return {
    playback, group, nodes, beliefs, messages, faults,
    moments: [...Map.groupBy(moments.sort((a, b) => a.at - b.at), (moment) => moment.at)]
      .map(([at, together]) => ({ at, text: [...new Set(together.map((moment) => moment.text))].join(" ") })),
    log: playback.log.filter((line) => concerns(line) && names.has(line.node) && isOwn(line)),
  };
}

/** The moment at which an election's first request is half-way. @param {Election} election @param {Message[]} messages @returns {Moment | undefined} */
function requestsInFlight({ from, to, candidate }, messages) {
  const first = messages.slice(countUpTo(messages, from), countUpTo(messages, to))
    .find((m) => m.kind === "vote-request" && m.from === candidate && m.sent >= from);
  return first && { at: Math.round((first.sent + first.at) / 2), text: `${first.from}'s requests for votes are on their way.` };
}

/** The messages between some nodes, but for those about another group. @param {Traffic} traffic @param {string} group @param {Set<string>} names */
function unpackMessages(traffic, group, names) {
  const { words } = traffic;
  /** @type {Message[]} */
  const messages = [];
  let at = 0;
  for (const [i, gap] of traffic.gap.entries()) {
    at += gap;
    const [from, to] = [words[traffic.from[i]], words[traffic.to[i]]];
    if ((words[traffic.group[i]] || group) !== group || !names.has(from) || !names.has(to)) continue;
    messages.push({ at, sent: at - traffic.delay[i], from, to, kind: words[traffic.kind[i]], text: words[traffic.text[i]] });
  }
  return messages;
}

/**
 * Counts the leading items that pass a test which, once failed, fails for the rest.
 * @template T @param {T[]} items @param {(item: T) => boolean} passes
 */
function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {{at: number}[]} items @param {number} time */
const countUpTo = (items, time) => countWhile(items, (item) => item.at <= time);

/**
 * The entry in force at a time, of a track that begins at time 0.
 * @template {{at: number}} T @param {T[]} track @param {number} time
 */
const inForce = (track, time) => track[countUpTo(track, time) - 1];
