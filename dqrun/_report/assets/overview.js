// The list of data sources, under what is held.

const RECENT_BATCHES = 30;
const BATCH_LEGEND = [["No failure", "good"], ["Within thresholds", "fair"], ["Some failed", "warn"], ["Overridden", "accepted"], ["Held or failed", "bad"], ["Given up", "idle"]];

function batchMark(batch) {
  const tone = stateOf(batch)[1];
  if (tone !== "good") return { tone, height: 1 };
  const worst = ["O", "F", "T"].find((outcome) => batch.results.some((result) => result.outcome === outcome));
  return OUTCOMES[worst ?? "P"];
}

function overview(report) {
  const rows = report.sources.map((source) => ({
    source,
    latest: source.batches.at(-1),
    recent: source.batches.slice(-RECENT_BATCHES),
    held: source.batches.filter(isHeld).length,
  }));
  rows.sort((one, other) => Math.sign(other.held) - Math.sign(one.held));
  const history = ({ recent }) => {
    const clean = recent.filter((batch) => batchMark(batch).tone === "good").length;
    return strip(recent.map(batchMark), `${clean} of ${recent.length} had no failure`);
  };
  const columns = [
    ["Data source", ({ source }) => el("a", { href: address("source", source.name) }, source.name), "lead"],
    ["Now", ({ held, latest }) => badge(held ? [`${count(held)} held`, "bad"] : stateOf(latest))],
    ["Latest batch", ({ latest }) => batchLink(latest, moment(latest.started_at))],
    ["Rows", ({ latest }) => count(latest.received), "number"],
    [`Last ${RECENT_BATCHES} batches`, history, "wide"],
    ["Rules passed", ({ recent }) => passRate(recent), "number"],
  ];
  return [el("h2", "Data sources"), el("div.card", table(columns, rows, 100)), legend(BATCH_LEGEND)];
}
