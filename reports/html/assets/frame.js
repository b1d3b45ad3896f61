// Shows the page of a run inside a <details> element, the first time that it is opened.

for (const holder of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details[data-run]"))) {
  holder.addEventListener(
    "toggle",
    async () => {
      const packed = Uint8Array.from(atob(holder.dataset.run ?? ""), (c) => c.charCodeAt(0));
      const srcdoc = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
      holder.append(Object.assign(document.createElement("iframe"), { srcdoc, title: "The timeline of the run" }));
    },
    { once: true },
  );
}
