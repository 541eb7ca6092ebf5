// The satellites: a plot of where they are, and a bar for the strength of each.

/** In dB-Hz. No satellite is heard much stronger than this. */
const FULL_STRENGTH = 50;
/** The plot's radius in the units of its drawing. The horizon is at the rim, and the zenith in the middle. */
const HORIZON = 96;

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function showSky(status, words) {
  const satellites = status.satellites.map((satellite, index) => {
    const strength = satellite.strength_dbhz ?? 0;
    const grades = [[words.goodStrength, "good"], [words.fairStrength, "fair"], [1, "poor"], [0, "silent"]];
    const [, grade] = grades.find(([least]) => strength >= least);
    return { ...satellite, ...words.satellites[index], strength, look: `${grade}${satellite.used ? " used" : ""}` };
  });
  const placed = satellites.filter((one) => one.elevation_deg !== undefined && one.azimuth_deg !== undefined);
  // The bars keep their order, so that one can be followed while the antenna is moved.
  const heard = satellites.filter(({ strength }) => strength > 0).sort((one, other) => (one.label < other.label ? -1 : 1));
  byId("signal").textContent = words.signal ?? "No satellite is listed yet.";
  byId("satellites").replaceChildren(...placed.map(dotOf));
  byId("bars").replaceChildren(...heard.map(barOf));
  byId("bars").style.setProperty("--good-height", `${(100 * words.goodStrength) / FULL_STRENGTH}%`);
}

function dotOf({ elevation_deg: elevation, azimuth_deg: azimuth, label, look }) {
  const fromZenith = HORIZON * (1 - Math.min(Math.max(elevation, 0), 90) / 90);
  const angle = (azimuth * Math.PI) / 180;
  const transform = `translate(${fromZenith * Math.sin(angle)} ${-fromZenith * Math.cos(angle)})`;
  return drawing("g", { class: `satellite ${look}`, transform }, drawing("circle", { r: 10 }), drawing("text", {}, label));
}

function barOf({ strength, label, look }) {
  const fill = element("div", "fill", element("span", "", String(strength)));
  fill.style.height = `${100 * Math.min(strength / FULL_STRENGTH, 1)}%`;
  return element("div", `bar ${look}`, element("div", "column", fill), element("span", "label", label));
}
