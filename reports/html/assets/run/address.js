// The part of the address after #. It keeps the reader's place, so that a link or a reload comes back to it.

const PLACE_KEYS = ["at", "from", "to", "group", "only", ...Object.keys(MENUS)];

const address = {
  read: () => new URLSearchParams(location.hash.slice(1)),

  /** Sets some keys, or drops those that are null. The others stay. @param {Record<string, string | null>} changes */
  set(changes) {
    if (location.protocol === "about:") return; // inside another page, it has no address of its own
    const keys = address.read();
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) keys.delete(key);
      else keys.set(key, value);
    }
    if (`#${keys}` !== location.hash) history.replaceState(null, "", `#${keys}`);
  },

  /** Calls back when another link to this page is opened in its tab. @param {(keys: URLSearchParams) => void} open */
  onOpen(open) {
    addEventListener("hashchange", ({ newURL }) => open(new URLSearchParams(new URL(newURL).hash.slice(1))));
  },
};

/** @param {Player} player */
function keepPlace(player) {
  let waiting = 0;
  const forget = () => {
    clearTimeout(waiting);
    waiting = 0;
  };
  const save = () => {
    if (!waiting) return;
    forget();
    const place = player.place();
    address.set(Object.fromEntries(PLACE_KEYS.map((key) => [key, place.get(key)])));
  };
  // Browsers limit how often the address may change. So it waits while things move, but not once a gesture has ended.
  player.addEventListener("cursor", () => (waiting ||= setTimeout(save, 500)));
  for (const end of ["pointerup", "click", "keyup", "change"]) addEventListener(end, save);
  address.onOpen(forget);
}
