// The chart's metric, and the episode list. The filters live in the address, so a view can be shared.
"use strict";

const PAGE_SIZE = 50;
const { runs, outcomes } = LISTING;
const [filters, list] = [$("#filters"), $("#list")];
const { files } = list.dataset;
let selection = new URLSearchParams();
let limit = PAGE_SIZE;
let visited = null;

function attemptCells(entry, attempt) {
  const figure = (label, text, unit = "") =>
    html("td", { class: "number", "data-label": text === undefined ? null : label }, text === undefined ? "–" : text + unit);
  const src = `${files}${entry.name}/${attempt.run}/last.jpg`;
  const run = html("small", {}, html("span", { class: `run-name series-${attempt.run % 8}` }, runs[attempt.run]));
  return [
    html("td", { class: "thumbnail" }, attempt.view && html("img", { loading: "lazy", src, alt: "Last view" })),
    html("td", { class: "response" }, runs.length > 1 && run, html("span", { dir: "auto" }, attempt.response)),
    html("td", { class: "verdict" }, html("span", { class: `chip outcome-${attempt.outcome}` }, outcomes[attempt.outcome].label)),
    figure("Correctness", attempt.correctness),
    figure("Grounding", attempt.grounding),
    figure("Steps", attempt.steps),
    figure("Walked", attempt.path?.toFixed(1), " m"),
    figure("To goal", attempt.distance?.toFixed(1), " m"),
  ];
}

function entryRows(entry) {
  const link = html("a", { href: episodeAddress(files, entry, selection), dir: "auto" }, entry.question);
  const details = html("small", {}, [entry.answer, entry.type, entry.id].filter(Boolean).join(" · "));
  const question = html("th", { rowspan: entry.attempts.length }, link, details);
  const rows = entry.attempts.map((attempt, row) => html("tr", {}, row === 0 && question, attemptCells(entry, attempt)));
  return html("tbody", { "data-name": entry.name, class: entry.name === visited && "visited" }, rows);
}

function showList() {
  const found = selectedEntries(selection);
  const place = found.findIndex((entry) => entry.name === visited);
  limit = Math.max(limit, PAGE_SIZE * Math.ceil((place + 1) / PAGE_SIZE));
  list.replaceChildren(list.tHead, ...found.slice(0, limit).map(entryRows));
  $("#shown").textContent = found.length
    ? `${Math.min(limit, found.length).toLocaleString("en")} of ${plural(found.length, "question")}`
    : "No question matches.";
  $("#more").hidden = found.length <= limit;
  for (const button of $$("[data-sort]")) {
    const direction = selection.has("descending") ? "descending" : "ascending";
    button.parentElement.ariaSort = button.dataset.sort === selection.get("sort") ? direction : null;
  }
}

function choose(changes) {
  selection = selectionIn(Object.entries({ ...Object.fromEntries(selection), ...changes }));
  history.replaceState(null, "", `#episodes?${selection}`);
  [limit, visited] = [PAGE_SIZE, null];
  showList();
}

/** The address rules: on loading, on a link to some episodes, and on Back. */
function followAddress() {
  const [section, query] = location.hash.split("?");
  const address = new URLSearchParams(query);
  const left = history.state ?? {};
  selection = selectionIn(address);
  [limit, visited] = [left.limit ?? PAGE_SIZE, address.get("at")];
  for (const field of filters.elements) field.value = selection.get(field.name) ?? "";
  showList();
  if (left.scrollY !== undefined) scrollTo(0, left.scrollY);
  else if ($(".visited")) $(".visited").scrollIntoView({ block: "center" });
  else if (section === "#episodes") $("#episodes").scrollIntoView();
}

filters.addEventListener("input", ({ target }) => choose({ [target.name]: target.value }));
filters.addEventListener("submit", (event) => event.preventDefault());
$("#more").addEventListener("click", () => {
  limit += 4 * PAGE_SIZE;
  showList();
});
list.addEventListener("click", ({ target }) => {
  const [sort, rows] = [target.closest("[data-sort]")?.dataset.sort, target.closest("tbody")];
  if (sort) {
    choose({ sort, descending: selection.get("sort") === sort && !selection.has("descending") });
  } else if (rows && target.closest("a")) {
    history.replaceState({ limit, scrollY }, "", `#episodes?${new URLSearchParams([...selection, ["at", rows.dataset.name]])}`);
  } else if (rows && getSelection().isCollapsed) {
    $("a", rows).click();
  }
});
// The bar's links only scroll, so that they do not clear the filters.
for (const link of $$(".bar nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    $(link.hash).scrollIntoView();
  });
}
for (const link of $$("[data-outcome]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    followAddress();
  });
}
$("#by-type")?.addEventListener("input", ({ target }) => {
  for (const chart of $$("[data-metric]")) chart.hidden = chart.dataset.metric !== target.value;
});

addEventListener("hashchange", followAddress);
followAddress();
