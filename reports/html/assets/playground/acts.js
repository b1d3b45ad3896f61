// Acting at the cursor: a node's menu, the step that it adds, and playing on to show what comes of it.

/** The actions that most lessons need, in plain words. The rest come from the engine's table as they are. */
const USUAL_ACTIONS = new Map([
  ["crash", { label: "Crash", hint: "kill -9: its connections are reset at once." }],
  ["power-off", { label: "Power off", hint: "Its whole host goes silent." }],
  ["pause", { label: "Freeze", hint: "It stalls, then goes on." }],
  ["restart", { label: "Restart", hint: "It starts again from its config file and its disk." }],
  ["join", { label: "Join", hint: "It starts, and joins the cluster." }],
]);
/** What the field beside an action starts with, in seconds. */
const USUAL_LENGTH = 10;
const DELETES_POD = ["delete-pod", "force-delete"];
const LONGEST_REPLY = 200;
const STATUS_WORDS = { running: "", paused: "frozen", down: "down", "powered-off": "powered off", absent: "absent" };

/** @param {StepAction} action @param {State["status"]} status */
function applies({ action, effect }, status) {
  if (status === "absent" || action === "join") return status === "absent" && action === "join";
  if (effect === "ends") return status === "running" || status === "paused" || (status === "down" && action === "power-off");
  if (DELETES_POD.includes(action)) return true; // above all when its host is dead
  return effect === "starts" || status === "running" || (effect === "" && action !== "command" && status !== "powered-off");
}

/** The cursor's time, rounded up as far as nothing happens meanwhile. It comes after whatever has just been logged. */
function actTime() {
  const { at, run, duration } = playground.player;
  const now = Math.round(at);
  const logged = inForce(run.log, now)?.at === now && !run.faults.some((fault) => fault.from === now);
  const limit = Math.min(run.log[countUpTo(run.log, now)]?.at ?? Infinity, duration + 1);
  for (let grain = roundLength(8); grain >= 1; grain /= 10) {
    const time = Math.ceil((logged ? now + 1 : now) / grain) * grain;
    if (time < limit) return time;
  }
  return now;
}

/** Says what was done, and what else that took. @param {string} done */
const tell = (done) => notify([done, ...playground.reply.notes].filter(Boolean).join("\n"));

/** @param {Omit<NewStep, "at">} step */
async function act(step) {
  if (!step.command) closeMenu();
  const at = actTime();
  const { groups } = playground.player.playback;
  const group = groups.length > 1 && step.command ? playground.player.run.group.name : undefined;
  if (!(await playground.apply({ add: { ...step, at, group } }))) return false;
  const { reply, player } = playground;
  const answers = step.command && replyTo({ ...step, at });
  player.seek(at);
  tell([`At ${formatTime(at)}: ${reply.steps[reply.step].text}`, answers].filter(Boolean).join("\n"));
  coach(step.action);
  playOn(at);
  return true;
}

/** The start of what a node answered, if it did, as the table of replies has it. @param {NewStep} step */
function replyTo({ at, nodes = [], command = "" }) {
  const plain = (/** @type {string} */ text) => text.trim().replace(/\s+/g, " ");
  const rows = /** @type {HTMLTableRowElement[]} */ ([...document.querySelectorAll("#replies tr")]);
  const [time, , , answer] = rows.filter((row) => Number(row.dataset.at) >= at).map((row) => [...row.cells].map((cell) => plain(cell.textContent)))
    .find(([, node, sent]) => node === nodes[0] && sent.toLowerCase() === plain(command).toLowerCase()) ?? [];
  return answer && `Reply at ${time}: ${answer.length > LONGEST_REPLY ? `${answer.slice(0, LONGEST_REPLY)}… (the rest is under Tables)` : answer}`;
}

/** Plays until things have settled after a step, or up to the next step. @param {number} at */
function playOn(at) {
  const { player } = playground;
  const { shown, run } = player;
  const end = Math.min(shown.to, ...playground.reply.steps.map((step) => step.at).filter((time) => time > at));
  const ahead = run.moments.map((moment) => moment.at).filter((time) => time > at && time < end);
  const until = ahead.findLast((time) => time < at + (shown.to - shown.from) / 2) ?? ahead[0];
  if (until && !matchMedia("(prefers-reduced-motion)").matches) player.togglePlay(until);
}

/** @param {StepAction} action @param {string} name */
function actionItem({ action, doc, needs }, name) {
  const { label, hint } = USUAL_ACTIONS.get(action) ?? { label: action, hint: doc };
  if (!needs) return menuItem({ label, hint, act: () => act({ action, nodes: [name] }) });
  const seconds = html("input", { type: "number", step: "any", required: "", value: USUAL_LENGTH, "aria-label": `${label} ${needs}, in seconds` });
  const item = menuItem({ label, hint, act: () => {} });
  item.setAttribute("type", "submit");
  return formOf([item, html("span", { class: "length" }, needs, seconds, "s")], seconds, (value) => act({ action, nodes: [name], [needs]: Math.round(Number(value) * SECOND) }));
}

/** @param {NodeOffer} offer */
function commandForm({ name, commands }) {
  const usual = commands.find((command) => command.startsWith("SENTINEL FAILOVER")) ?? "ROLE";
  const field = html("input", { list: "commands", required: "", placeholder: usual, spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  const form = menuForm("Send a command", field, "Send", (command) => act({ action: "command", nodes: [name], command }));
  form.append(html("datalist", { id: "commands" }, ...commands.map((value) => html("option", { value }))));
  return form;
}

/** Acts on the whole zone of a node. @param {string} zone @param {boolean} isUp whether that node is */
function zoneItems(zone, isUp) {
  const item = (/** @type {string} */ verb, /** @type {() => void} */ act) => menuItem({ label: `${verb} its zone`, hint: `Every node in ${zone}.`, act });
  if (!isUp) return [item("Restart", () => act({ action: "restart", nodes: [zone] }))];
  return [item("Power off", () => act({ action: "power-off", nodes: [zone] })), item("Cut off", () => cutOff([zone]))];
}

/** @param {string} name */
function openNodeMenu(name) {
  const { player, reply } = playground;
  const [node, offer] = [player.run.nodes.find((n) => n.name === name), reply.nodes.find((n) => n.name === name)];
  if (!node || !offer) return;
  const { status, isMaster } = inForce(node.states, player.at);
  const possible = reply.actions.filter((action) => offer.actions.includes(action.action) && applies(action, status));
  const isUp = status === "running" || status === "paused";
  const usual = [...USUAL_ACTIONS.keys()].flatMap((key) => possible.filter(({ action }) => action === key));
  if (!isUp) usual.reverse(); // a way back comes first
  const others = possible.filter((action) => action.takes === "nodes" && !usual.includes(action));
  const wiped = { label: "Restart with an empty disk", hint: "Its data and its rewritten config are gone.", act: () => act({ action: "restart", nodes: [name], with: { disk: "wiped" } }) };
  const wipe = node.kind !== "client" && usual.some(({ action }) => action === "restart") ? [menuItem(wiped)] : [];
  const only = { label: player.only === name ? "Draw everyone's messages" : "Draw only its messages", act: () => (closeMenu(), player.toggleOnly(name)) };
  const role = STATUS_WORDS[status] || (node.kind === "data" ? (isMaster ? "master" : "replica") : node.kind);
  openMenu(`#boxes [data-node="${CSS.escape(name)}"]`, name, `${role}, at ${formatTime(actTime())}`, [
    ...usual.map((action) => actionItem(action, name)),
    ...(isUp ? [menuItem({ label: "Cut off", hint: "The network drops all that it sends and is sent.", act: () => cutOff([name]) })] : wipe),
    ...(status === "running" && offer.commands.length > 0 ? [commandForm(offer)] : []),
    html("details", {}, html("summary", {}, "More"), ...(node.zone ? zoneItems(node.zone, isUp) : []), ...(isUp ? wipe : []), ...others.map((action) => actionItem(action, name)), menuItem(only)),
  ]);
}

/** What a newcomer is shown in turn. Each ends when it has been done. */
const LESSONS = {
  click: "Click a node to break it.",
  draw: "Now draw a line across the cluster to split it.",
  drag: "Drag a step along the timeline, or change a setting.",
};
const lessonsLeft = new Set(/** @type {(keyof typeof LESSONS)[]} */ (Object.keys(LESSONS)));

/** @param {string} [done] an action, or "drag" */
function coach(done) {
  if (done) lessonsLeft.delete(done === "partition" ? "draw" : done === "drag" ? done : "click");
  const [lesson] = lessonsLeft;
  byId("stage").dataset.lesson = lesson ?? "";
  byId("coach").textContent = LESSONS[lesson] ?? "Click a node, or draw a line between nodes.";
}
