// The connection to the box: its stream of statuses, and the requests that the page makes.

/** In seconds. The box sends something at least every 2.5 s, so after this long without a status the page is old. */
const LONGEST_SILENCE = 3.5;

const byId = (id) => document.getElementById(id);

/** Shows a text in an element, or hides the element if there is none. */
function showText(id, text) {
  Object.assign(byId(id), { textContent: text || "", hidden: !text });
}

/** `location`, unlike the document's own address, never holds a name and a password, which `fetch` would refuse. */
function addressOf(path, fields = {}) {
  const address = new URL(path, location.origin + location.pathname);
  address.search = new URLSearchParams(fields);
  return address;
}

/** Throws an error whose message is meant for the user. */
async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The box cannot be reached.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

/** The request for each path that is under way. */
const loading = new Map();

/**
 * A newer request for the same path ends this one, which then gives null. A browser has only six connections to the
 * box, and the buttons need one.
 */
async function load(path, fields) {
  const controller = new AbortController();
  loading.get(path)?.abort();
  loading.set(path, controller);
  try {
    return await (await ask(addressOf(path, fields), { signal: controller.signal })).json();
  } catch (error) {
    if (controller.signal.aborted) return null;
    throw error;
  }
}

/** Returns the box's words for what it has done. `signal` can end the wait for them. */
async function press(path, fields = {}, signal = null) {
  return (await ask(addressOf(path), { method: "POST", body: new URLSearchParams(fields), signal })).text();
}

/** Follows the status. `onSilence` is told again and again for how many seconds none has come, and why. */
class StatusStream {
  source = null;
  heardAt = Date.now();
  trouble = null;
  retryAt = 0;

  constructor(onStatus, onSilence) {
    Object.assign(this, { onStatus, onSilence });
    setInterval(() => this.check(), 250);
  }

  open() {
    this.close();
    this.retryAt = Date.now() + 1000 * LONGEST_SILENCE;
    this.source = new EventSource(addressOf("events", { words: "yes" }));
    this.source.addEventListener("message", ({ data }) => {
      this.hear(null);
      this.heardAt = Date.now();
      this.onStatus(JSON.parse(data));
    });
    this.source.addEventListener("trouble", ({ data }) => this.hear(JSON.parse(data).message));
    this.source.addEventListener("error", ({ target }) => {
      this.retryAt = Math.min(this.retryAt, Date.now() + 1000);
      if (target.readyState === EventSource.CLOSED) this.findRefusal();
    });
  }

  /** A stream does not say why it was refused. With an old password, trying again would only slow every sign-in. */
  async findRefusal() {
    const refusal = await ask(addressOf("status.json")).then(() => null, (error) => error);
    if (refusal?.status !== 401) return;
    this.trouble = "The password has changed. Reload the page, and sign in.";
    this.retryAt = Infinity;
  }

  close() {
    this.source?.close();
    this.source = null;
  }

  hear(trouble) {
    this.trouble = trouble;
    this.retryAt = Date.now() + 1000 * LONGEST_SILENCE;
  }

  check() {
    if (!this.source) return;
    // A browser does not notice that a connection has died with the Wi-Fi, so the page opens a new one by itself.
    if (Date.now() >= this.retryAt) {
      this.trouble = null;
      this.open();
    }
    const seconds = (Date.now() - this.heardAt) / 1000;
    if (seconds >= LONGEST_SILENCE) this.onSilence(Math.floor(seconds), this.trouble);
  }
}
