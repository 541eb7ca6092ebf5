// The buttons at the foot of the page, and their dialogs.

/** In milliseconds. The service answers within this time even if its card hangs. */
const LONGEST_ANSWER = 16_000;

let outcomeTimer = null;

/** An error stays until it is touched, and any other outcome for a few seconds. */
function showOutcome(text, isError = false) {
  clearTimeout(outcomeTimer);
  showText("outcome", text);
  byId("outcome").className = isError ? "bad" : "";
  if (text && !isError) outcomeTimer = setTimeout(() => showText("outcome", null), 6000);
}

function showError(error) {
  showOutcome(error.message, true);
}

/** `meanwhile` is shown until the box has answered. */
async function send(path, fields, meanwhile = null) {
  showOutcome(meanwhile);
  clearTimeout(outcomeTimer);
  await press(path, fields).then(showOutcome, showError);
}

/** For a request whose outcome the status shows at once. Only a failure needs words. */
function sendQuietly(path) {
  showOutcome(null);
  press(path, {}, AbortSignal.timeout(LONGEST_ANSWER)).catch(showError);
}

class Buttons {
  status = {};
  words = {};

  /** `onTag` is called when a tag has been stored. */
  constructor(map, onTag) {
    const onClick = (id, action) => byId(id).addEventListener("click", action);
    onClick("outcome", () => showOutcome(null));
    onClick("start", () => sendQuietly("start"));
    onClick("stop", () => sendQuietly("stop"));
    onClick("tag", () => this.openTag());
    onClick("anchor", () => this.openAnchor());
    onClick("lift", () => {
      byId("anchor-dialog").close();
      byId("lift-dialog").showModal();
    });
    for (const cancel of document.querySelectorAll("[data-close]")) {
      cancel.addEventListener("click", () => cancel.closest("dialog").close());
    }
    byId("tag-name").addEventListener("input", () => (byId("tag-taken").hidden = !map.findTag(this.tagName)));
    byId("tag-dialog").addEventListener("submit", () => {
      // A tag that is moved keeps its note and its category, as with `pinfix tag`.
      const { note = "", category = "" } = map.findTag(this.tagName) ?? {};
      send("tag", { name: this.tagName, note, category }).then(onTag);
    });
    byId("anchor-dialog").addEventListener("submit", ({ submitter }) => this.sendAnchor(submitter.value));
    byId("lift-dialog").addEventListener("submit", () => send("anchor", { action: "lift", ...this.watched }));
  }

  get tagName() {
    return byId("tag-name").value.trim();
  }

  /** The field that names the region which is being watched, if one is. */
  get watched() {
    return this.status.region === undefined ? null : { name: this.status.region };
  }

  show(status, words) {
    Object.assign(this, { status, words });
    const isRunning = ["searching", "tracking", "paused", "lost"].includes(status.state);
    byId("start").hidden = isRunning || Boolean(this.watched);
    byId("stop").hidden = !isRunning || Boolean(this.watched);
    const warning = "There is no current fix, so this tags the last one. If the box has moved, get a new fix first.";
    showText("tag-warning", status.stale !== false && warning);
  }

  openTag() {
    byId("tag-name").value = "";
    byId("tag-taken").hidden = true;
    byId("tag-dialog").showModal();
  }

  get unit() {
    return this.words.units?.[0] ?? { symbol: "m", size: 1 };
  }

  openAnchor() {
    const usualRadius = 30;
    for (const label of document.querySelectorAll(".unit")) label.textContent = this.unit.symbol;
    byId("anchor-radius").value = Math.round((this.status.region_radius_m ?? usualRadius) / this.unit.size);
    byId("anchor-bearing").value = byId("anchor-distance").value = "";
    byId("offset").open = false;
    // The Enter key presses the first button that is enabled, even if it is hidden.
    byId("resize").hidden = byId("resize").disabled = !this.watched;
    // A watch that `pinfix stop` has ended is still set, and would start again with the next fix.
    byId("lift").hidden = this.status.watch === undefined;
    byId("set").textContent = this.watched ? "Move it here" : "Set it here";
    byId("set").className = this.watched ? "" : "main";
    byId("anchor-dialog").showModal();
  }

  sendAnchor(action) {
    const metres = (id) => (byId(id).value * this.unit.size).toFixed(1);
    const fields = { action, radius: metres("anchor-radius"), ...this.watched };
    if (action === "resize") return send("anchor", fields);
    if (byId("anchor-bearing").value) fields.bearing = byId("anchor-bearing").value;
    if (byId("anchor-distance").value) fields.distance = metres("anchor-distance");
    return send("anchor", fields, "Waiting for a fix. The watch is not set here yet.");
  }
}
