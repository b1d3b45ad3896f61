// Runs one of the site's WebAssembly programs. make site puts Go's wasm_exec.js before this.
// The first message is the compiled program, and each later one a request.

/** @typedef {{importObject: WebAssembly.Imports, run(instance: WebAssembly.Instance): Promise<void>}} GoRuntime */

{
  const scope = /** @type {{Go: new () => GoRuntime, ask(request: string): void} & Pick<Worker, "onmessage" | "postMessage">} */ (
    /** @type {unknown} */ (globalThis)
  );
  /** @param {unknown} cause */
  const stopped = (cause) => scope.postMessage({ stopped: String(cause ?? "it ran out of memory, or met a bug") });

  scope.onmessage = (first) => {
    const go = new scope.Go();
    const ready = WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (first.data), go.importObject).then((instance) => {
      go.run(instance).then(stopped, stopped);
    });
    scope.onmessage = (event) => ready.then(() => scope.ask(event.data)).catch(stopped);
  };
}
