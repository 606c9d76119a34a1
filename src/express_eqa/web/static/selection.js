// Which questions an address selects, and in what order. The list and each episode's Next agree through it.
"use strict";

const SELECTING = ["search", "outcome", "type", "run", "sort", "descending"];

/** Those of an address's parameters that choose and order questions. */
const selectionIn = (parameters) =>
  new URLSearchParams([...parameters].filter(([name, value]) => SELECTING.includes(name) && value));

function selectedEntries(selection) {
  const { search = "", outcome, type, run, sort, descending } = Object.fromEntries(selection);
  const attemptsOf = (entry) => entry.attempts.filter((attempt) => !run || attempt.run === Number(run));
  const fits = (attempt) =>
    !outcome ||
    [attempt.outcome, attempt.standing].includes(outcome) ||
    (outcome === "any-wrong" && LISTING.outcomes[attempt.outcome].wrong);
  const endedSo = (entry) =>
    outcome === "differ" ? new Set(entry.attempts.map((each) => each.outcome)).size > 1 : attemptsOf(entry).some(fits);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = LISTING.entries.filter(
    (entry) => (!type || entry.type === type) && endedSo(entry) && words.every((word) => textOf(entry).includes(word)),
  );
  if (!sort) return found;

  const valueOf = (entry) => {
    const value = sort === "question" ? entry.question : attemptsOf(entry)[0]?.[sort];
    return sort === "outcome" ? Object.keys(LISTING.outcomes).indexOf(value) : value;
  };
  // Entries that lack the value come last in both directions.
  return found.sort((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return (typeof a === "string" ? a.localeCompare(b) : a - b) * (descending ? -1 : 1);
  });
}

function textOf(entry) {
  const responses = () => entry.attempts.map((attempt) => attempt.response);
  return (entry.text ??= [entry.id, entry.scene, entry.question, entry.answer, ...responses()].join(" ").toLowerCase());
}

const episodeAddress = (files, entry, selection) => `${files}${entry.name}.html${selection.size ? `#${selection}` : ""}`;
