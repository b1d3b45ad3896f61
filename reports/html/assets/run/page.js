// The start of a run's own page, which holds its playback packed.

/** The page's player, once it shows the run. */
const ready = unpack(byId("playback").textContent ?? "").then((json) => {
  const player = mountPlayer();
  player.show({ playback: JSON.parse(json) }, address.read());
  address.onOpen((place) => player.goTo(place));
  byId("unsupported").hidden = true;
  return player;
});
