// Under what is held: the data sources and the rules that did worst in a period.

const RECENT_BATCHES = 30;
const BATCH_LEGEND = [["No failure", "good"], ["Within thresholds", "fair"], ["Some failed", "warn"], ["Overridden", "accepted"], ["Held or failed", "bad"], ["Given up", "idle"]];

function batchMark(batch) {
  const tone = stateOf(batch)[1];
  if (tone !== "good") return { tone, height: 1 };
  const worst = ["O", "F", "T"].find((outcome) => batch.results.some((result) => result.outcome === outcome));
  return OUTCOMES[worst ?? "P"];
}

// An overridden batch was stopped too, until someone let it through.
const wasStopped = (batch) => stateOf(batch)[1] === "bad" || batch.results.some((result) => "BO".includes(result.outcome));

function overview(report) {
  if (!report.sources.length) return [];
  const body = el("div");
  const show = (period) => body.replaceChildren(el("div", rankedSources(report, period), legend(BATCH_LEGEND), rankedRules(report, period)));
  const [control, period] = periodChoice(report, [...report.batches.values()], 30, show);
  show(period);
  return el("section", el("div.heading", el("h2", "Data sources"), control), body);
}

function rankedSources(report, period) {
  const rows = report.sources.map((source) => {
    const batches = source.batches.filter((batch) => period.has(batch.started_at) && !batch.parent_batch_id);
    const stopped = batches.filter(wasStopped).length;
    return { source, batches, stopped, share: stopped / (batches.length || 1), latest: source.batches.at(-1), held: source.batches.filter(isHeld).length };
  });
  const failing = ({ batches }) => sum(batches, (batch) => batch.results.filter(hasFailed).length) / (batches.length || 1);
  rows.sort((one, other) => other.share - one.share || other.held - one.held || failing(other) - failing(one));
  const history = ({ source }) => {
    const recent = source.batches.slice(-RECENT_BATCHES);
    const clean = recent.filter((batch) => batchMark(batch).tone === "good").length;
    return strip(recent.map(batchMark), `${clean} of ${recent.length} had no failure`);
  };
  const columns = [
    ["Data source", ({ source }) => el("a", { href: address("source", source.name) }, source.name), "lead"],
    ["Now", ({ held, latest }) => badge(held ? [`${count(held)} held`, "bad"] : stateOf(latest))],
    ["Latest batch", ({ latest }) => batchLink(latest, moment(latest.started_at))],
    [`Last ${RECENT_BATCHES} batches`, history, "wide"],
    ["Batches stopped", ({ stopped, batches }) => `${count(stopped)} of ${count(batches.length)}`, "number"],
    ["Rules passed", ({ batches }) => passRate(batches), "number"],
  ];
  return [el("p.note", `The most often stopped come first. Both figures are of the batches ${period.words}.`), el("div.card", table(columns, rows, 100))];
}

function rankedRules(report, period) {
  const rows = report.sources.flatMap((source) => {
    const histories = ruleRecords(source.batches.filter((batch) => period.has(batch.started_at)));
    return histories.filter((history) => history.failures).map((history) => ({ source, ...history }));
  });
  rows.sort((one, other) => other.failures - one.failures);
  const columns = [
    ["Rule", ({ rule }) => ruleTitle(rule), "lead"],
    ["Data source", ({ source }) => el("a", { href: address("source", source.name), "aria-label": `The history of ${source.name}` }, source.name)],
    ["Batches failed", ({ failures, results }) => `${count(failures)} of ${count(results.size)}`, "number"],
  ];
  return rows.length > 0 && section(`Rules that failed most ${period.words}`, el("div.card", table(columns, rows, 5)));
}
