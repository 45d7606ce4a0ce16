// Numbers, dates and states in words.

const STATES = {
  PUBLISHED: ["Published", "good"],
  PASSED: ["Passed", "good"],
  HELD_PRE_STAGE: ["Held", "bad"],
  HELD_POST_STAGE: ["Held", "bad"],
  FAILED: ["Failed", "bad"],
  ERROR: ["Error", "bad"],
  RUNNING: ["Running", "warn"],
  ABANDONED: ["Abandoned", "idle"],
  SUPERSEDED: ["Superseded", "idle"],
  WITHDRAWN: ["Withdrawn", "idle"],
};

// Worst first. The height of a mark in a rule's history says the same as its colour.
const OUTCOMES = {
  B: { label: "Failed", tone: "bad", height: 1 },
  F: { label: "Failed, not gating", tone: "warn", height: 0.65 },
  O: { label: "Overridden", tone: "accepted", height: 0.82 },
  T: { label: "Within threshold", tone: "fair", height: 0.4 },
  P: { label: "Passed", tone: "good", height: 0.18 },
};
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const count = (number) => number.toLocaleString("en-US");
const compact = (number) => number.toLocaleString("en-US", { notation: "compact", maximumFractionDigits: 1 });
const counted = (number, one, many = one + "s") => `${count(number)} ${number === 1 ? one : many}`;
const day = (iso) => `${Number(iso.slice(8, 10))} ${MONTHS[iso.slice(5, 7) - 1]}`;
const date = (iso) => `${day(iso)} ${iso.slice(0, 4)}`;
const moment = (iso) => `${date(iso)}, ${iso.slice(11, 16)}`;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

const nameOf = (batch) => (batch.set_id ? `${batch.file_name} (${batch.table_name})` : batch.file_name ?? batch.table_name);
const stateOf = (batch) => STATES[batch.state] ?? [batch.state, "idle"];
const isHeld = (batch) => batch.state.startsWith("HELD");
const hasFailed = (result) => "BFO".includes(result.outcome);
const outcomeBadge = (result) => badge([OUTCOMES[result.outcome].label, OUTCOMES[result.outcome].tone]);

// Rounded down, so that 3 failures in 2 million are not 100%.
function percent(part, whole) {
  if (!whole) return "–";
  const hundredths = Number((BigInt(part) * 10000n) / BigInt(whole));
  return part && !hundredths ? "<0.01%" : `${hundredths / 100}%`;
}

// A batch that was stopped with no failed rule, as by an error, has no pass rate: it would be 100%.
function rulesPassed(batch) {
  const passed = batch.results.filter((result) => !hasFailed(result)).length;
  const isMisleading = passed === batch.results.length && stateOf(batch)[1] !== "good";
  return isMisleading ? [0, 0] : [passed, batch.results.length];
}

function passRate(batches) {
  const shares = batches.map(rulesPassed);
  const [passed, all] = [sum(shares, (share) => share[0]), sum(shares, (share) => share[1])];
  return passed === all && batches.some((batch) => stateOf(batch)[1] === "bad") ? "–" : percent(passed, all);
}

// Nor has a rule that failed although every row passed, as a comparison such as "fail at 100%" makes it.
function rowsPassed(result) {
  return !result || (hasFailed(result) && !result.failed) ? [0, 0] : [result.passed, result.passed + result.failed];
}

function tally(result) {
  // Such as the values that repeat, which are no share of the rows.
  if (result.failed && result.rule.check === "dbt_test") return `dbt counts ${count(result.failed)}`;
  const all = result.passed + result.failed;
  if (all < 2) return all ? "" : "no rows";
  if (!result.failed) return hasFailed(result) ? `0 of ${count(all)} fail` : `all ${count(all)} pass`;
  return `${count(result.failed)} of ${count(all)} fail · ${percent(result.passed, all)} pass`;
}

function ruleTitle(rule) {
  const notes = [`rule ${rule.rule_id}`, rule.type.toLowerCase(), rule.step === "PRE_STAGE" ? "on the file" : rule.column];
  return el("span.title", el("b", rule.name), quiet(notes.filter(Boolean).join(" · ")));
}
