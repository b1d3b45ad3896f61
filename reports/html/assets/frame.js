// Shows the page of a run inside a <details> element, the first time that it is opened.

for (const holder of /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details[data-run]"))) {
  holder.addEventListener(
    "toggle",
    async () => {
      const srcdoc = await unpack(holder.dataset.run ?? "");
      holder.append(Object.assign(document.createElement("iframe"), { srcdoc, title: "The timeline of the run" }));
    },
    { once: true },
  );
}
