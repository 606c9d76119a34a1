// What an agent thought, asked and did at one step, in words and pictures.
"use strict";

const REFUSALS = { unreachable: "no route leads there", unseen: "it leads too far from everything seen" };
const TURNS = { turn_left: "Then it turned left.", turn_right: "Then it turned right." };

function describeStep(steps, index, files) {
  const step = steps[index];
  const values = step.markers.map(({ label, value }) => `${label} ${value.toFixed(2)}`).join("  ·  ");
  const spoken = step.calls.filter((call) => call.prompt || call.reply || call.error || call.probabilities);
  const silent = step.calls.filter((call) => !spoken.includes(call));
  const roles = [...new Set(silent.map((call) => call.role))].join(" and ");
  return [
    step.reason ? html("p", { class: "reason", dir: "auto" }, step.reason) : null,
    html("small", {}, describeMove(step, index === steps.length - 1)),
    step.numbers.length > 0 && html("table", { class: "call numbers" }, step.numbers.map((each) => describeNumber(each, steps, index))),
    step.pictures.length > 0 && html("div", { class: "call traced" }, gallery(step.pictures, files)),
    values ? html("div", { class: "call" }, html("small", {}, "Marker values"), html("p", {}, values)) : null,
    ...spoken.map((call) => describeCall(call, files)),
    silent.length > 0 && html("small", { class: "call" }, plural(silent.length, `${roles} call`)),
  ];
}

function describeMove(step, last) {
  if (last) return "The episode ended here.";
  if (step.refusal) return `The move was refused: ${REFUSALS[step.refusal] ?? step.refusal}.`;
  if (step.walked) return `Then it walked ${step.walked} m.`;
  return step.action === "move_forward" ? "Then it met a wall." : (TURNS[step.action] ?? "Then it turned on the spot.");
}

/** Its value now, beside its course over the episode. */
function describeNumber([name, value], steps, index) {
  const course = steps.flatMap((step, at) => step.numbers.filter(([other]) => other === name).map(([, each]) => [at, each]));
  const [low, high] = [Math.min, Math.max].map((end) => end(...course.map(([, each]) => each)));
  const place = ([at, each]) => [(60 * at) / (steps.length - 1 || 1), high > low ? (14 * (high - each)) / (high - low) : 7];
  const [cx, cy] = place([index, value]);
  const line = svg("svg", { viewBox: "-3 -3 66 20" }, svg("polyline", { points: course.map(place).join(" ") }), svg("circle", { cx, cy, r: 2.5 }));
  const shown = Number.isInteger(value) ? value : Number(value.toPrecision(4));
  return html("tr", {}, html("th", { dir: "auto" }, name), html("td", {}, line), html("td", { class: "number" }, shown));
}

function gallery(pictures, files) {
  const figure = ([title, address]) => {
    const picture = html("a", { href: files + address, target: "_blank" }, html("img", { src: files + address, alt: title, loading: "lazy" }));
    return html("figure", {}, picture, html("figcaption", { dir: "auto" }, title));
  };
  return html("div", { class: "gallery" }, pictures.filter(([, address]) => address).map(figure));
}

function describeCall(call, files) {
  const likeliest = Object.entries(call.probabilities ?? {}).sort((a, b) => b[1] - a[1]).slice(0, 4);
  const odds = likeliest.map(([option, share]) =>
    html("div", { class: "odds", style: `--share: ${100 * share}%` }, option, html("b", {}, `${Math.round(100 * share)}%`)),
  );
  return html(
    "div",
    { class: "call" },
    html("small", {}, [call.role, call.model.split("/").pop(), call.cached && "cached"].filter(Boolean).join(" · ")),
    call.pictures.length > 0 && gallery(call.pictures.map((address, index) => [`picture ${index + 1}`, address]), files),
    call.reply && !odds.length ? html("p", { class: "reply", dir: "auto" }, call.reply) : odds,
    call.error && html("p", { class: "notice failure" }, call.error),
    call.prompt && html("details", {}, html("summary", {}, "Prompt"), html("pre", {}, call.prompt)),
  );
}
