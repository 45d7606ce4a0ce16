// One data source: its charts, the history of each rule, its batches and its overrides.

function sourceView(report, source) {
  const tables = [...new Set(source.batches.map((batch) => batch.table_name))].sort();
  // A year at once is too dense to read, so a source that is still active opens on its last quarter.
  const isActive = Date.parse(source.batches.at(-1).started_at) >= Date.parse(report.written_at) - 7 * 864e5;
  const fallback = isActive && source.batches.length > 100 ? 90 : "all";
  const [periodControl, period] = periodChoice(report, source.batches, fallback, (period) => show({ period }));
  const selection = { period, table: tables.find((name) => name === choices().get("table")) ?? null };
  const body = el("div");
  function show(changes) {
    const { period, table } = Object.assign(selection, changes);
    const isOfTable = (batch) => table == null || !batch || batch.table_name === table;
    const ofTable = source.batches.filter(isOfTable);
    const batches = ofTable.filter((batch) => period.has(batch.started_at));
    // A decision counts for the day on which it was made, however old its batch is.
    const isChosen = (decision) => period.has(decision.at) && isOfTable(report.batches.get(decision.batch_id));
    const overrides = source.overrides.filter(isChosen);
    const held = ofTable.filter(isHeld);
    body.replaceChildren(el("div",
      batches.length ? sourceBody(batches, held) : [el("p.card.blank", "No batch in this period."), held.length > 0 && batchList(batches, held)],
      section("Overrides", overrides.length ? overrideTable(report, overrides) : el("p.card.blank", `No failure was overridden ${period.words}.`)),
      actionSection(report, source.actions.filter(isChosen))));
  }
  show({});

  const tableOptions = [["All tables", null], ...tables.map((name) => [name, name])];
  const older = source.older ? ` Older ones left out: ${count(source.older)}.` : "";
  return [
    crumbs(),
    el("div.heading",
      el("div",
        el("h1", { tabindex: -1 }, source.name),
        el("p.quiet", `${counted(source.batches.length, "batch", "batches")} since ${date(source.batches[0].started_at)}.${older}`)),
      tables.length > 1 && choice("Table", tableOptions, selection.table, (table) => (remember({ table }), show({ table }))),
      periodControl),
    body,
  ];
}

// `held` are those of any age.
function sourceBody(batches, held) {
  // A repair's rows were received with its parent, and a withdrawn file's are no longer published.
  const delivered = batches.filter((batch) => !batch.parent_batch_id);
  const total = (name) => count(sum(delivered, (batch) => batch[name]));
  const published = sum(batches.filter((batch) => batch.state === "PUBLISHED"), (batch) => batch.published);
  const passRateChart = rateChart({
    title: "Pass rate",
    note: "share of each batch’s rules",
    batches,
    share: rulesPassed,
    tone: (batch) => (["accepted", "bad", "idle"].includes(batchMark(batch).tone) && batchMark(batch).tone),
    describe: (batch) => `${rulesInWords(batch)} · ${stateOf(batch)[0].toLowerCase()}`,
  });
  return [
    tiles(
      ["Rules passed", passRate(batches), `of ${counted(sum(batches, (batch) => batch.results.length), "verdict")}`],
      ["Held now", count(held.length), `${count(batches.filter(wasStopped).length)} of ${counted(batches.length, "batch", "batches")} stopped`],
      ["Rows published", count(published), `of ${total("received")} received`],
      ["Rows quarantined", total("quarantined"), `and ${total("rejected")} rejected`]),
    el("div.pair", el("div.card", passRateChart), el("div.card", volumeChart(delivered.length ? delivered : batches))),
    legend(BATCH_LEGEND.slice(3)),
    ruleHistories(batches),
    batchList(batches, held),
  ];
}

function rulesInWords(batch) {
  const [passed, all] = rulesPassed(batch);
  return all ? `${passed} of ${counted(all, "rule")} passed (${percent(passed, all)})` : "no pass rate";
}

// Each rule's results in these batches, the most failed first.
function ruleRecords(batches) {
  const histories = new Map();
  for (const batch of batches) {
    for (const result of batch.results) {
      if (!histories.has(result.key)) histories.set(result.key, { results: new Map(), failures: 0 });
      const history = histories.get(result.key);
      history.results.set(batch, result);
      history.failures += hasFailed(result);
      // A repair judges gating rules as if they were DROP rules.
      if (!batch.parent_batch_id || !history.rule) history.rule = result.rule;
    }
  }
  return [...histories.values()].sort((one, other) => other.failures - one.failures || one.rule.rule_id - other.rule.rule_id);
}

function ruleHistories(batches) {
  const ranked = ruleRecords(batches);
  if (!ranked.length) return section("Rules", el("p.card.blank", "No rule has run."));
  return section("Rules",
    el("div.card", ranked.map((history) => ruleHistory(history, batches))),
    legend(Object.values(OUTCOMES).reverse().map(({ label, tone }) => [label, tone])));
}

function ruleHistory({ rule, results, failures }, batches) {
  const record = failures ? `failed ${count(failures)} of ${count(results.size)}` : `passed all ${count(results.size)}`;
  const marks = [];
  slotsOf(batches).forEach((slot, at) => (marks[slot] = OUTCOMES[results.get(batches[at])?.outcome]));
  return disclosure([ruleTitle(rule), strip(marks, record), el(failures ? "span.record" : "span.record.quiet", record)], () => [
    rule.description && el("p", rule.description),
    bandChart([...results.keys()], (batch) => results.get(batch)) ?? rateChart({
      title: "Pass rate of the rule",
      note: `${rule.check}, threshold ${rule.threshold}%`,
      batches: [...results.keys()],
      share: (batch) => rowsPassed(results.get(batch)),
      tone: (batch) => hasFailed(results.get(batch)) && OUTCOMES[results.get(batch).outcome].tone,
      describe: (batch) => [OUTCOMES[results.get(batch).outcome].label, tally(results.get(batch))].filter(Boolean).join(" · "),
    }),
  ]);
}

function batchList(batches, held) {
  const columns = [
    ["File or table", (batch) => batchLink(batch), "lead"],
    ["State", (batch) => badge(stateOf(batch))],
    ["Started", (batch) => moment(batch.started_at)],
    ["Rows", (batch) => count(batch.received), "number"],
    ["Rules failed", (batch) => `${batch.results.filter(hasFailed).length} of ${batch.results.length}`, "number"],
  ];
  const lists = { all: batches, failures: batches.filter((batch) => batchMark(batch).tone !== "good"), held };
  const options = [["All", "all"], ["With failures", "failures"], ["Held", "held"]];
  const list = el("div.card");
  function show(name) {
    list.replaceChildren(lists[name].length ? table(columns, [...lists[name]].reverse(), 10) : el("p.blank", "No such batch."));
  }
  const chosen = Object.keys(lists).find((name) => name === choices().get("batches")) ?? (batches.length ? "all" : "held");
  show(chosen);
  const control = choice("Batches", options, chosen, (name) => (remember({ batches: name }), show(name)));
  return el("section", el("div.heading", el("h2", "Batches"), control), list);
}
