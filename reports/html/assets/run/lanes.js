// Puts states into words, and turns each node's track into the spans of its lane.

/** @typedef {{kind: string, label: string}} Look a kind is a CSS class */
/** @typedef {{node: RunNode, spans: Span[], under: Span[], marks: Line[]}} Lane under is a second, thinner row */

/** What each kind of span means, in the order of the legend. */
const LEGEND = new Map([
  ["two-writable", "two masters take writes"], ["two-masters", "two masters, not both writable"], ["no-master", "no master"],
  ["master", "master"], ["refusing", "master that refuses writes"], ["replica", "replica"],
  ["unlinked", "replica with its link down"], ["loading", "loading"], ["down", "not running"], ["paused", "paused"],
  ["sdown", "SDOWN: marks the master down"], ["odown", "ODOWN: a quorum agrees"], ["tilt", "TILT"],
  ["election", "candidate"], ["leading", "leads the failover"], ["held", "may not start an election yet"],
  ["acked", "writes acknowledged"], ["lost", "acknowledged, later lost"], ["unserved", "acknowledged, held by no master at the end"],
  ["failed", "writes failed"],
  ["outage", "longest outage"],
]);

const FAILOVER_STATES = new Map([
  ["wait_start", "candidate"], ["select_slave", "selects a replica"], ["send_slaveof_noone", "orders the promotion"],
  ["wait_promotion", "waits for the promotion"], ["reconf_slaves", "repoints the other replicas"],
  ["update_config", "switches"],
]);

/** @param {State} state @returns {Look | undefined} */
function stoppedLook({ status }) {
  if (status === "running") return undefined;
  return status === "paused" || status === "absent"
    ? { kind: status, label: status }
    : { kind: "down", label: status === "down" ? "down" : "powered off" };
}

/** @param {State} state @param {boolean} real @returns {Look} */
function dataLook(state, real) {
  if (state.roleUnknown) return { kind: "absent", label: "role unknown" };
  const role = state.isMaster ? "master" : `replica of ${state.master}`;
  if (state.loading) return { kind: "loading", label: `loading · ${role}` };
  if (state.refusal) return { kind: "refusing", label: `master · ${state.refusal}` };
  if (state.isMaster) return { kind: "master", label: role };
  return state.linked || real ? { kind: "replica", label: role } : { kind: "unlinked", label: `link down to ${state.master}` };
}

/** @param {State} state @param {Belief} belief @returns {Look} */
function sentinelLook(state, belief) {
  if (state.roleUnknown) return { kind: "absent", label: "its log was not given" };
  if (!belief.master) return { kind: "absent", label: "does not watch this group" };
  if (state.tilt) return { kind: "tilt", label: `TILT · master: ${belief.master}` };
  if (belief.odown) return { kind: "odown", label: `ODOWN · ${belief.suspect}` };
  if (belief.suspect) return { kind: "sdown", label: `SDOWN · ${belief.suspect}` };
  return { kind: "watching", label: `master: ${belief.master}` };
}

/** @param {Belief} belief @param {number} time @returns {Look | undefined} */
function attemptLook({ failover, retryAt }, time) {
  if (failover) return { kind: failover === "wait_start" ? "election" : "leading", label: FAILOVER_STATES.get(failover) ?? failover };
  if (retryAt && retryAt > time) return { kind: "held", label: `no election before ${formatTime(retryAt, SECOND / 10)}` };
  return undefined;
}

/** @param {Writes} writes @returns {Look} */
function writesLook({ fate, count, node, cause }) {
  const label = `${count.toLocaleString("en")} ${fate}${cause && ` · ${cause}`}${node && ` on ${node}`}`;
  return { kind: fate, label };
}

/**
 * Joins the looks at the times of change into spans.
 * @param {number[]} times @param {number} end @param {(time: number) => Look | undefined} lookAt
 */
function spansOf(times, end, lookAt) {
  /** @type {Span[]} */
  const spans = [];
  for (const [i, from] of times.entries()) {
    const [look, last, to] = [lookAt(from), spans.at(-1), times[i + 1] ?? end];
    if (!look) continue;
    if (last?.to === from && last.label === look.label) last.to = to;
    else spans.push({ ...look, from, to });
  }
  return spans;
}

/** A client's longest outage, unless that is too short to be one. @param {RunNode} node @returns {Span[]} */
function outageOf({ outage, every }) {
  const length = outage.to - outage.from;
  return length > Math.max(2 * every, SECOND / 2) ? [{ ...outage, kind: "outage", label: `outage of ${formatLength(length)}` }] : [];
}

/** @param {GroupRun} run @returns {Lane[]} */
function lanesOf(run) {
  const marks = Map.groupBy(run.log.filter((line) => line.mark), (line) => line.node);
  const end = run.playback.duration;
  return run.nodes.map((node) => {
    const beliefs = run.beliefs.get(node) ?? [];
    const times = [...new Set([...node.states, ...beliefs].map((change) => change.at))].sort((a, b) => a - b);
    const spans = spansOf(times, end, (time) => {
      const state = inForce(node.states, time);
      if (state.status !== "running" || node.kind === "client") return stoppedLook(state);
      return node.kind === "data" ? dataLook(state, run.playback.real) : sentinelLook(state, inForce(beliefs, time));
    });
    const writes = node.writes.map((w) => ({ ...writesLook(w), from: w.from, to: w.to }));
    return {
      node,
      spans: [...spans, ...writes].sort((a, b) => a.from - b.from),
      under: node.kind === "sentinel" ? spansOf(times, end, (time) => attemptLook(inForce(beliefs, time), time)) : outageOf(node),
      marks: marks.get(node.name) ?? [],
    };
  });
}
