// The address holds the scenario, without its passwords, and the view. Browsers send no server what follows its #.

/** A link that unpacks to more bytes than this was not made by this page. */
const MOST_LINKED_BYTES = 16 << 20;

/** @param {string} text */
async function packText(text) {
  const zipped = await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const letters = Array.from(new Uint8Array(zipped), (byte) => String.fromCharCode(byte)).join("");
  return btoa(letters).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Fails if the link was cut short or changed, as the format ends with a checksum. @param {string} packed */
async function unpackText(packed) {
  const zipped = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  const reader = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += part.value;
    if (text.length > MOST_LINKED_BYTES) throw new RangeError("too long");
  }
  return text;
}

/** Browsers limit how often the address may change, so it follows after so many milliseconds of quiet. */
const LINK_DELAY = 150;

const link = {
  waiting: 0,
  /** Counts the times that the address was to change, so that a slow packing never writes over a later one. */
  turn: 0,
  /** Counts the links opened. The address is left alone while one is being opened. */
  opened: 0,
  opening: false,

  saveSoon() {
    link.hold();
    link.waiting = setTimeout(link.save, LINK_DELAY);
  },

  hold() {
    clearTimeout(link.waiting);
    return ++link.turn;
  },

  /** Only a text that ran goes in, since only then has the engine found its passwords. */
  async save() {
    const turn = link.hold();
    if (!playground.reply || link.opening) return;
    const scenario = await packText(playground.reply.shareable);
    if (turn !== link.turn) return;
    const place = playground.player.place();
    address.set({
      ...Object.fromEntries(PLACE_KEYS.map((key) => [key, place.get(key)])),
      ...Object.fromEntries(Object.entries(playground.view).map(([key, value]) => [key, value || null])),
      scenario,
    });
  },

  async copy() {
    await link.save();
    const { reply, stale } = playground;
    const caveats = [stale && "It holds the last text that ran.", reply.shareable !== reply.text && "Passwords are left out."].filter(Boolean);
    try {
      await navigator.clipboard.writeText(location.href);
      notify(["The link is copied.", ...caveats].join(" "));
    } catch {
      notify(["The link is in the address bar: copy it from there.", ...caveats].join(" "));
    }
  },

  /** Shows what a link holds. @param {URLSearchParams} keys @param {string} [otherwise] the text to show if it holds none */
  async open(keys, otherwise) {
    const packed = keys.get("scenario");
    const turn = ++link.opened;
    link.opening = true;
    link.hold();
    const text = packed === null ? undefined : await unpackText(packed).catch(() => undefined);
    if (turn !== link.opened) return;
    const damaged = packed !== null && text === undefined;
    const place = new URLSearchParams(damaged ? [] : [...keys].filter(([key]) => PLACE_KEYS.includes(key)));
    const view = Object.fromEntries([...keys].filter(([key]) => key !== "scenario" && !place.has(key)));
    dismissNotice();
    if (text !== undefined) await playground.open(text, place);
    else if (otherwise !== undefined) await (place.size > 0 ? playground.open(otherwise, place) : openFresh(otherwise));
    else if (place.size > 0 && playground.reply) playground.player.goTo(place);
    if (turn !== link.opened) return;
    link.opening = false;
    if (damaged) notify("This link is damaged, perhaps cut short, so its scenario cannot be opened. Ask for the whole link.", { bad: true });
    else {
      playground.view = view;
      playground.announce("link");
    }
    if (text === undefined || !playground.stale) link.saveSoon();
  },
};
