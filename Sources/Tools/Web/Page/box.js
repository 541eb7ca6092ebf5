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
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function load(path, fields) {
  return (await ask(addressOf(path, fields))).json();
}

/** Returns the box's words for what it has done. */
async function press(path, fields = {}) {
  return (await ask(addressOf(path), { method: "POST", body: new URLSearchParams(fields) })).text();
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
    this.source.addEventListener("error", () => (this.retryAt = Math.min(this.retryAt, Date.now() + 1000)));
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
    // A browser does not notice that a connection has died with the Wi-Fi, so the page opens a new one by itself.
    if (this.source && Date.now() >= this.retryAt) {
      this.trouble = null;
      this.open();
    }
    const seconds = (Date.now() - this.heardAt) / 1000;
    if (seconds >= LONGEST_SILENCE) this.onSilence(Math.floor(seconds), this.trouble);
  }
}
