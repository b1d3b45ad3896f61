// The page's one way to the simulator: a server on loopback, or WebAssembly in workers.
// internal/playground has the same types in Go. Times are microseconds.

/**
 * A step to add. `takes` of its action says which of nodes, sides, command (with nodes) and value (YAML) it needs.
 * @typedef {{at: number, action: string, nodes?: string[], sides?: string[][], command?: string, value?: string,
 *   for?: number, by?: number, group?: string, with?: Record<string, string>}} NewStep
 */
/** @typedef {{add: NewStep} | {move: {index: number, at: number}} | {remove: number} | {set: {path: string, value: string}}} Edit */
/**
 * `at` is when it first fired or, if it never did, the earliest that it could have.
 * @typedef {{index: number, action: string, text: string, line: number, at: number, fired: boolean, draggable: boolean}} ScenarioStep
 */
/**
 * One with a scope, such as a node's name, overrides the setting of that name there.
 * @typedef {{path: string, name: string, scope: string, doc: string, value: string, choices?: string[], min?: number, max?: number}} FormSetting
 */
/**
 * `effect` is what it does to a process.
 * @typedef {{action: string, doc: string, takes: "nodes" | "pair" | "sides" | "command" | "all" | "value",
 *   needs: "" | "for" | "by", effect: "" | "ends" | "starts" | "freezes"}} StepAction
 */
/**
 * In a command, words in capitals after its name are still to be filled in.
 * @typedef {{name: string, kind: "data" | "sentinel" | "client", actions: string[], commands: string[]}} NodeOffer
 */
/**
 * @typedef {object} RunReply
 * @property {string} name
 * @property {string} description
 * @property {string} text after the edit
 * @property {string} shareable the same run, with no password
 * @property {string[]} notes what else the edit had to change
 * @property {number} step the index of the step that was added or moved, or -1
 * @property {string} digest
 * @property {View} view
 * @property {ScenarioStep[]} steps
 * @property {FormSetting[]} settings
 * @property {StepAction[]} actions
 * @property {NodeOffer[]} nodes
 */
/** @typedef {{name: string, text: string, given: boolean, builtins: {name: string, description: string}[]}} StartReply */
/** `line` is 0 unless the fault is in the text that was sent. @typedef {{error: {message: string, line: number}}} ErrorReply */
/** @typedef {{ask: string} & Record<string, unknown>} EngineRequest */
/**
 * Progress is the share of the work that is done, from 0 to 1, unless the request gives its reply so far.
 * @template [News=number]
 * @typedef {{signal?: AbortSignal, onProgress?: (news: News) => void}} AskOptions
 */
/** Sends a request, and gives the last line of the answer. @typedef {(request: EngineRequest, options: AskOptions<never>) => Promise<string>} Transport */

const engine = {
  /**
   * Rejects only when the signal aborts, with its reason. Any other failure is an ErrorReply.
   * @template [Reply=RunReply]
   * @template [News=number]
   * @param {EngineRequest} request
   * @param {AskOptions<News>} [options]
   * @returns {Promise<Reply | ErrorReply>}
   */
  async ask(request, options = {}) {
    const send = document.querySelector("[data-engine=wasm]") ? askWorker : askServer;
    try {
      options.signal?.throwIfAborted();
      return JSON.parse(await send(request, options));
    } catch (cause) {
      options.signal?.throwIfAborted();
      return { error: { message: cause instanceof Error ? cause.message : String(cause), line: 0 } };
    }
  },
};

/**
 * Passes on a line of an answer if it tells of progress, and says whether it did.
 * @param {string} line
 * @param {AskOptions<never>} options
 */
function tellProgress(line, options) {
  const isProgress = line.startsWith('{"progress":');
  if (isProgress) options.onProgress?.(/** @type {never} */ (JSON.parse(line).progress));
  return isProgress;
}

/** @type {Transport} */
async function askServer(request, options) {
  const gone = "sentsim ui does not answer. Start it again; the text here is not lost.";
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(request), signal: options.signal }).catch(() => null);
  if (!response?.body) throw new Error(gone);
  if (!response.ok) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = part.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    const reply = lines.find((line) => !tellProgress(line, options));
    if (reply) return reply;
  }
  throw new Error(gone);
}
