// The engine of the static site: WebAssembly in workers, so that no run can freeze the page.

/** @typedef {{request: string, options: AskOptions<never>, resolve: (line: string) => void, reject: (cause: unknown) => void}} WorkerJob */

/** @type {Map<string, Promise<{module: WebAssembly.Module, script: string}>>} */
const enginePrograms = new Map();
/** @type {Map<string, EngineWorker>} */
const engineWorkers = new Map();

/** @param {string} file */
async function fetchFromSite(file) {
  const response = await fetch(file).catch(() => null);
  if (!response?.ok) throw new Error(`Could not load ${file}. The whole folder must be on a web server; a file: address will not do.`);
  return response;
}

/**
 * The program is stored compressed, as many hosts would not compress it. The worker's script becomes a
 * blob, because only then does the page's Content-Security-Policy hold in the worker too.
 * @param {string} name
 */
async function loadProgram(name) {
  const [packed, script] = await Promise.all([fetchFromSite(name + ".bin"), fetchFromSite("worker.js")]);
  const code = new Response(packed.body?.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
  return {
    module: await WebAssembly.compileStreaming(code),
    script: URL.createObjectURL(new Blob([await script.text()], { type: "text/javascript" })),
  };
}

/** Answers requests one after another. */
class EngineWorker {
  /** @type {WorkerJob[]} the first is being worked on */
  jobs = [];
  /** @type {Worker | null} */
  worker = null;

  /** @param {string} program */
  constructor(program) {
    this.program = program;
  }

  /** @param {string} request @param {AskOptions<never>} options @returns {Promise<string>} */
  ask(request, options) {
    const { promise, resolve, reject } = /** @type {PromiseWithResolvers<string>} */ (Promise.withResolvers());
    const job = { request, options, resolve, reject };
    const cancel = () => this.cancel(job);
    options.signal?.addEventListener("abort", cancel);
    if (this.jobs.push(job) === 1) this.begin(job);
    return promise.finally(() => options.signal?.removeEventListener("abort", cancel));
  }

  /** @param {WorkerJob} job */
  async begin(job) {
    try {
      this.worker ??= await this.start();
      this.worker.postMessage(job.request);
    } catch (cause) {
      enginePrograms.delete(this.program);
      job.reject(cause);
      this.next();
    }
  }

  async start() {
    const loading = enginePrograms.get(this.program) ?? loadProgram(this.program);
    enginePrograms.set(this.program, loading);
    const { module, script } = await loading;
    const worker = new Worker(script);
    worker.onmessage = (event) => (typeof event.data === "string" ? this.hear(event.data) : this.fail(event.data.stopped));
    worker.onerror = (event) => this.fail(event.message);
    worker.postMessage(module);
    return worker;
  }

  /** @param {string} line */
  hear(line) {
    const job = this.jobs[0];
    const cancelled = job.options.signal?.aborted;
    if (!tellProgress(line, cancelled ? {} : job.options)) {
      job.resolve(line);
      this.next();
    } else if (cancelled) {
      this.fail("cancelled");
    }
  }

  /**
   * A busy worker hears no message, so it can only be replaced. That is not worth it for a short run, and
   * so waits for the first news of progress.
   * @param {WorkerJob} job
   */
  cancel(job) {
    const longestSilence = 1000;
    job.reject(job.options.signal?.reason);
    if (this.jobs[0] !== job) this.jobs = this.jobs.filter((other) => other !== job);
    else setTimeout(() => this.jobs[0] === job && this.worker && this.fail("cancelled"), longestSilence);
  }

  /** @param {string} cause */
  fail(cause) {
    if (this.worker) this.worker.onmessage = this.worker.onerror = null;
    this.worker?.terminate();
    this.worker = null;
    this.jobs[0]?.reject(new Error(`The simulator stopped: ${cause}`));
    this.next();
  }

  next() {
    this.jobs.shift();
    if (this.jobs.length > 0) this.begin(this.jobs[0]);
  }
}

/**
 * Long requests have workers of their own, so that an edit never waits for them.
 * @type {Transport}
 */
function askWorker(request, options) {
  const lane = ["start", "builtin"].includes(request.ask) ? "run" : request.ask;
  const worker = engineWorkers.get(lane) ?? new EngineWorker(lane === "files" ? "files" : "engine");
  engineWorkers.set(lane, worker);
  return worker.ask(JSON.stringify(request), options);
}
