// The anchor watch's figures, and the alarm that fills the screen.

/** In seconds. During a watch, a page that has heard nothing for this long sounds too, as it could miss an alarm. */
const LONGEST_BLINDNESS = 30;

/** A browser lets a page make a sound only after the user has asked for it with a touch. */
class Siren {
  audio = null;
  volume = null;
  isOn = false;

  get isAllowed() {
    return this.audio?.state === "running";
  }

  async allow() {
    // Without this, an iPhone's mute switch silences the page.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    if (!this.audio) this.build();
    await this.audio.resume();
    // A short beep shows how loud the alarm will be.
    this.volume.gain.setValueAtTime(1, this.audio.currentTime);
    this.volume.gain.setValueAtTime(Number(this.isOn), this.audio.currentTime + 0.3);
  }

  /** The audio graph wails by itself, since a browser slows the timers of a page that is out of sight. */
  build() {
    this.audio = new AudioContext();
    this.volume = new GainNode(this.audio, { gain: 0 });
    const tone = new OscillatorNode(this.audio, { type: "square", frequency: 1100 });
    const wail = new OscillatorNode(this.audio, { frequency: 2 });
    wail.connect(new GainNode(this.audio, { gain: 300 })).connect(tone.frequency);
    tone.connect(this.volume).connect(this.audio.destination);
    tone.start();
    wail.start();
  }

  set(isOn) {
    if (isOn === this.isOn) return;
    this.isOn = isOn;
    this.volume?.gain.cancelScheduledValues(0).setValueAtTime(Number(isOn), this.audio.currentTime);
  }
}

class WatchView {
  siren = new Siren();
  isWatching = false;
  /** Set when the user has silenced the page while the box was out of reach. */
  isHushed = false;

  constructor() {
    for (const id of ["allow-sound", "alarm-sound"]) byId(id).addEventListener("click", () => this.allowSound());
    byId("silence").addEventListener("click", () => this.silence());
  }

  show(status, words) {
    // A service that has stopped says nothing of the watch that it kept.
    if (status.state === "not-running") return;
    this.isWatching = status.region_radius_m !== undefined;
    this.isHushed = false;
    byId("watch").hidden = !words.watchState;
    byId("watch").className = words.alarm || !this.isWatching ? "bad" : "";
    byId("watch-state").textContent = words.watchState ?? "";
    showText("watch-cause", words.alarm);
    for (const id of ["distance", "limit", "radius"]) byId(id).textContent = words[id] ?? "unknown";
    showText("alarm-distance", words.distance);
    showText("alarm-limit", words.limit && `from the centre. The limit is ${words.limit}.`);
    showText("alarm-cause", words.alarm);
    showText("alarm-trouble", null);
    this.raise(words.isSounding);
  }

  /** `cause` says why nothing has been heard of the watch for `seconds`. */
  showBlindness(seconds, cause) {
    if (!this.isWatching) return;
    byId("watch").className = "bad";
    byId("watch-state").textContent = "Nothing is known of the anchor watch";
    for (const id of ["distance", "limit"]) byId(id).textContent = "unknown";
    for (const id of ["alarm-distance", "alarm-limit"]) showText(id, null);
    if (byId("alarm").hidden) showText("alarm-cause", "This page cannot follow the watch.");
    showText("alarm-trouble", cause);
    if (seconds >= LONGEST_BLINDNESS && !this.isHushed) this.raise(true);
  }

  raise(isSounding) {
    // An open dialog would lie above the alarm.
    if (isSounding) for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    byId("alarm").hidden = !isSounding;
    this.siren.set(isSounding);
    this.showSoundButtons();
  }

  async allowSound() {
    await this.siren.allow();
    this.showSoundButtons();
  }

  showSoundButtons() {
    byId("allow-sound").textContent = this.siren.isAllowed ? "Test the sound" : "Sound here too";
    byId("alarm-sound").hidden = this.siren.isAllowed;
  }

  /** The page falls silent at once. If the box has not taken the request, its next status raises the alarm again. */
  silence() {
    this.isHushed = true;
    this.raise(false);
    sendQuietly("silence");
  }
}
