// One batch: its rules with their failing rows, rejected records, overrides and statistics.

// The console passes what is `live` in it: its buttons, all its rows, and the batches beside it.
function batchView(report, batch, live = null) {
  const { source } = batch;
  const detail = report.details[batch.batch_id];
  const cited = Object.values(detail?.measures ?? {}).map((measure) => measure.override_id);
  const overrides = source.overrides.filter((each) => each.batch_id === batch.batch_id || cited.includes(each.override_id));
  const neighbour = (step, text) => {
    const others = live?.others ?? source.batches;
    const place = others.findIndex((each) => each.batch_id === batch.batch_id);
    const other = place >= 0 && others[place + step];
    return other && batchLink(other, text);
  };
  const stage = { HELD_PRE_STAGE: " · held before staging", HELD_POST_STAGE: " · held after staging" }[batch.state] ?? "";
  return [
    crumbs(el("a", { href: address("source", source.name) }, source.name)),
    el("div.heading",
      el("div",
        el("h1", { tabindex: -1 }, nameOf(batch), " ", badge(stateOf(batch))),
        el("p.quiet", `Batch ${batch.batch_id} · started ${moment(batch.started_at)} · processing date ${date(batch.processing_date)}${stage}`)),
      el("nav.choice", { "aria-label": "Other batches" }, neighbour(-1, "← Earlier"), neighbour(1, "Later →"))),
    batch.owner && el("p", quiet("Owner: "), batch.owner),
    batchReason(batch),
    batch.held_for && el("p", "Decide there: ", linkTo(report, batch.held_for)),
    batch.builds && el("p", `It is the same failure in ${count(batch.builds)} builds.`),
    leftOutRows(report, batch),
    batch.left_out_reason && el("p", `Active rules left out: ${batch.left_out_reason}.`),
    tiles(...["received", "published", "quarantined", "rejected"].map((name) => [`Rows ${name}`, count(batch[name])])),
    live ? [live.decisions, live.rows] : nextSteps(report, batch, detail),
    batch.results.length > 0 && batchRules(report, batch, detail, overrides),
    detail && batch.rejected > 0 && !live?.rows && rejectedRecords(report, batch, detail.rejected),
    overrides.length > 0 && section("Overrides", overrideTable(report, overrides)),
    actionSection(report, source.actions.filter((each) => [batch.batch_id, batch.first_batch_id].some((id) => id && [each.batch_id, each.item_id].includes(id)))),
    detail?.columns.length > 0 && columnStatistics(report, detail.columns),
    detail?.groups.length > 0 && groupStatistics(detail.groups),
  ];
}

function batchReason(batch) {
  if (["ABANDONED", "WITHDRAWN"].includes(batch.state)) return el("p.reason", `${stateOf(batch)[0]} by ${batch.user_name}: ${batch.reason}`);
  const outcomes = batch.results.map((result) => result.outcome);
  if (isHeld(batch) && outcomes.includes("O") && !outcomes.includes("B") && !batch.abandon_only && !batch.held_for) {
    return el("p.reason", "Its failures are overridden: no rule blocks it any more.");
  }
  return batch.reason && el("p.reason", batch.reason);
}

function nextSteps(report, batch, detail) {
  const steps = { ...batch.next_steps };
  if (!detail) steps["This batch’s rows, measured values and statistics were left out to keep the report small. To see its rules and rows:"] = [command(report, `show ${batch.batch_id}`)];
  const items = Object.entries(steps).flatMap(([heading, commands]) => [el("dt", heading), ...commands.map((text) => el("dd", el("code", text)))]);
  return items.length > 0 && el("dl.card.steps", items);
}

function batchRules(report, batch, detail, overrides) {
  const order = Object.keys(OUTCOMES);
  const results = [...batch.results].sort((one, other) => order.indexOf(one.outcome) - order.indexOf(other.outcome));
  const rows = results.map((result, place) => {
    const isSetAside = result.outcome === "O" && overrides.findLast((each) => ruleKey(each) === result.key)?.sets_aside;
    const outcome = isSetAside ? badge(["Rows set aside", "accepted"]) : outcomeBadge(result);
    const summary = [ruleTitle(result.rule), quiet(tally(result)), el("span.record", outcome)];
    const isOpen = Boolean(detail) && place < 5 && hasFailed(result);
    return disclosure(summary, () => evidence(report, batch, result, detail), isOpen);
  });
  return section("Rules", el("div.card", rows));
}

function evidence(report, batch, result, detail) {
  const { expected, actual } = detail?.measures[result.key] ?? {};
  const failing = detail?.failing[result.key] ?? [];
  const fact = (label, ...text) => el("p", quiet(`${label}: `), text);
  const columns = [["Row", ([row]) => row ?? dataValue(null)], ["Value", ([, value]) => dataValue(value)]];
  const isAboutRows = result.failed > 0 && actual == null && result.rule.check !== "layout";
  const hasAllRows = isAboutRows && report.is_live && report.with_values; // The console lists them above.
  const whyNone = !detail ? "Failing rows were left out." : report.with_values ? "No failing rows are stored." : "Values were left out, as they may be personal.";
  return [
    result.rule.description && el("p", result.rule.description),
    result.rule.owner && fact("Owner", result.rule.owner),
    result.rule.tags && fact("Tags", result.rule.tags.replaceAll("|", ", ")),
    fact(result.rule.subject ? `Expected of ${result.rule.subject}` : "Expected", expected ?? result.rule.check, " ", quiet(`(threshold ${result.rule.threshold}%)`)),
    actual != null && result.rule.check !== "layout" && fact("Found", dataValue(actual)),
    !hasAllRows && failing.length > 0 && table(columns, failing, 5),
    !hasAllRows && isAboutRows && failing.length < result.failed && el("p.quiet",
      failing.length ? `These are the first ${failing.length} of ${count(result.failed)}.` : whyNone,
      !report.is_live && isHeld(batch) && result.rule.step === "POST_STAGE" && [" For a spreadsheet of the failing rows: ", el("code", command(report, `export ${batch.batch_id}`))]),
  ];
}

function rejectedRecords(report, batch, records) {
  const columns = [["Line", (record) => record.line], ["Column", (record) => record.column ?? "–"]];
  if (report.with_values) {
    columns.push(["Reason", (record) => record.reason, "wide"], ["Record", (record) => dataValue(record.text), "wide"]);
  }
  const whyNone = batch.abandon_only ? "The file could not be used at all, so its records were not stored one by one." : "They are no longer stored.";
  const note = records.length ? `The first ${records.length} of ${count(batch.rejected)}.` : whyNone;
  return section("Rejected records",
    records.length > 0 && el("div.card", table(columns, records, 10)),
    records.length < batch.rejected && el("p.legend", note));
}

function columnStatistics(report, statistics) {
  const figure = (number) => number?.toLocaleString("en-US", { maximumSignificantDigits: 6 }) ?? "–";
  const filled = ({ present, rows }) => (present ? percent(present, rows) : badge([rows ? "All NULL" : "No rows", "warn"]));
  const columns = [["Column", (column) => column.name, "lead"], ["Type", (column) => column.type], ["Filled", filled, "number"]];
  if (report.with_values) {
    columns.push(
      ["Least", (column) => dataValue(column.min)],
      ["Greatest", (column) => dataValue(column.max)],
      ["Mean", (column) => figure(column.mean), "number"],
      ["Deviation", (column) => figure(column.stddev), "number"]);
  }
  return section("Column statistics",
    el("div.card", table(columns, statistics, 20)),
    statistics.length < statistics[0].of && el("p.legend", `The first ${statistics.length} of ${count(statistics[0].of)} columns.`));
}

function groupStatistics(groups) {
  const columns = [[groups[0].by, (group) => dataValue(group.value)], ["Rows", (group) => count(group.rows), "number"]];
  return section("Rows by group",
    el("div.card", table(columns, groups, 10)),
    groups.length < groups[0].of && el("p.legend", `The largest ${groups.length} of ${count(groups[0].of)} groups.`));
}
