// Tabs beside and under the run. Other scripts add theirs with playground.addPanel.

/** @param {string} id */
function showPanel(id) {
  const tab = byId(`tab-${id}`);
  for (const other of /** @type {Iterable<HTMLElement>} */ (tab?.parentElement?.children ?? [])) {
    other.ariaSelected = String(other === tab);
    other.tabIndex = other === tab ? 0 : -1;
    byId(other.getAttribute("aria-controls") ?? "").hidden = other !== tab;
  }
  const place = tab?.parentElement?.dataset.place;
  if (place) playground.keep(place, tab.previousElementSibling ? id : "");
  playground.announce("panel");
}

function mountPanels() {
  for (const { id, title, place, mount } of playground.panels) {
    const element = html("div", { id: `panel-${id}`, role: "tabpanel", "aria-labelledby": `tab-${id}`, hidden: "" });
    byId(`${place}-tabs`).append(html("button", { type: "button", id: `tab-${id}`, role: "tab", "aria-controls": element.id, "aria-selected": "false", tabindex: -1 }, title));
    byId(place).append(element);
    mount(element);
  }
}

function bindTabs() {
  playground.on("link", () => {
    for (const place of ["side", "below"]) showPanel((byId(`tab-${playground.view[place]}`) ?? byId(`${place}-tabs`).children[0]).id.slice("tab-".length));
  });
  for (const tabs of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-place]"))) {
    /** @param {EventTarget | null | undefined} tab */
    const choose = (tab) => {
      if (!(tab instanceof HTMLElement) || tab.role !== "tab") return;
      showPanel(tab.id.slice("tab-".length));
      tab.focus({ preventScroll: true });
      if (tabs.dataset.place === "below") byId("below").scrollIntoView({ block: "nearest" });
    };
    tabs.addEventListener("click", ({ target }) => choose(target));
    tabs.addEventListener("keydown", (event) => {
      const by = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!by) return;
      event.stopPropagation();
      const all = [...tabs.children];
      choose(all.at((all.findIndex((tab) => tab === event.target) + by) % all.length));
    });
  }
}
