// The form of settings. The engine says which there are, and what each takes.

/** Those that are always on show, with short names. The rest are under "More settings". */
const MAIN_SETTINGS = new Map([
  ["replicas", "replicas"], ["sentinels", "sentinels"], ["clients", "clients"],
  ["quorum", "quorum"], ["down-after-milliseconds", "down-after, ms"], ["failover-timeout", "failover-timeout"],
  ["kind", "client library"], ["latency", "latency"], ["seed", "seed"],
]);

const IN_MILLISECONDS = ["down-after-milliseconds", "failover-timeout"];

/** @param {FormSetting} setting */
function fieldOf({ path, name, scope, doc, choices, min, max }) {
  const bounds = { ...(min === undefined ? {} : { min }), ...(max === undefined ? {} : { max }) };
  const field = choices?.length
    ? html("select", { name: path }, ...choices.map((choice) => html("option", {}, choice)))
    : html("input", { name: path, type: min === undefined ? "text" : "number", autocomplete: "off", autocapitalize: "off", ...bounds });
  if (IN_MILLISECONDS.includes(name)) Object.assign(field, { min: 0, step: 1000 }); // for its arrows
  return html("label", { "data-tip": `${path}\n${doc}` }, html("span", {}, MAIN_SETTINGS.get(name) ?? name, scope && ` of ${scope}`), field);
}

const settingFields = () => /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(".fields [name]")]);

/** Keeps the fields if it can, and so the focus. */
function drawSettings() {
  const { settings } = playground.reply;
  // What overrides a field for the group on show stands beside it, or that field would seem to be in force.
  const scopes = ["", playground.player.run.group.name];
  const fewScoped = settings.filter(({ scope }) => scope).length <= 3;
  const { main = [], more = [] } = Object.groupBy(settings, ({ name, scope }) => (MAIN_SETTINGS.has(name) && (fewScoped || scopes.includes(scope)) ? "main" : "more"));
  const layout = JSON.stringify([main, more].map((part) => part.map(({ path, choices, min, max }) => [path, choices, min, max])));
  if (layout !== byId("settings").dataset.layout) {
    const focused = find("#settings :focus")?.getAttribute("name");
    byId("settings").dataset.layout = layout;
    byId("main-settings").replaceChildren(...main.map(fieldOf));
    byId("more-settings").replaceChildren(...more.map(fieldOf));
    settingFields().find((field) => field.name === focused)?.focus({ preventScroll: true });
  }
  for (const field of settingFields()) {
    const value = settings.find(({ path }) => path === field.name)?.value ?? "";
    if (field instanceof HTMLSelectElement && ![...field.options].some((option) => option.value === value)) field.append(html("option", {}, value));
    if (!field.dataset.typing) field.value = value;
  }
}

/** @param {HTMLElement} form it holds fields, in an element of the class "fields" */
function bindFields(form) {
  form.addEventListener("input", ({ target }) => target instanceof HTMLElement && (target.dataset.typing = "yes"));
  form.addEventListener("focusout", ({ target }) => target instanceof HTMLElement && delete target.dataset.typing);
  form.addEventListener("change", async (event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    const { name: path, value, validity } = field;
    const done = validity.badInput ? notify(`${path} takes a number.`, { bad: true }) : await playground.apply({ set: { path, value: value.trim() || "null" } });
    if (field.value !== value) return; // a later change will see to it
    delete field.dataset.typing;
    drawSettings();
    if (done && playground.reply.notes.length > 0) tell("");
  });
}

function bindSettings() {
  bindFields(byId("settings"));
  playground.player.addEventListener("run", drawSettings);
}
