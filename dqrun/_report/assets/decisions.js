// What stewards have decided: overrides, repairs, withdrawals, excuses, and requests for a second person.

const DECISIONS = {
  OVERRIDE: "Override", SET_ASIDE: "Rows set aside", ACCEPT: "New normal", RESUME: "Resumed", ABANDON: "Abandoned", REPAIR: "Repair", WITHDRAW: "Withdrawal", EXCUSE: "Missed file excused",
};

const linkTo = (report, id) => {
  if (report.batches.has(id)) return batchLink(report.batches.get(id));
  return id && report.is_live ? batchLink({ batch_id: id }, id) : id ?? "–";
};

function overrideTable(report, overrides) {
  const ruleOf = (override) => {
    const result = report.batches.get(override.batch_id)?.results.find((each) => each.key === ruleKey(override));
    return [result?.rule.name, " ", quiet(`rule ${override.rule_id}`), override.sets_aside && el("div.quiet", "failing rows in quarantine")];
  };
  const columns = [
    ["When", ({ at, expires_at, has_expired }) => [moment(at), (has_expired || expires_at > at) && el("div.quiet", `${has_expired ? "expired" : "until"} ${moment(expires_at)}`)]],
    ["By", (override) => [override.approved_by, override.by].filter(Boolean).join(" and ")],
    ["Rule", ruleOf],
    ["Batch", (override) => linkTo(report, override.batch_id)],
    ["Reason", (override) => override.reason, "wide"],
  ];
  return el("div.card", table(columns, [...overrides].reverse(), 10));
}

function actionSection(report, actions) {
  const what = (action) => [DECISIONS[action.code], action.rule_id != null && [" ", quiet(`rule ${action.rule_id}`)], !action.is_done && el("div.quiet", "first of two people")];
  const columns = [
    ["When", (action) => moment(action.at)],
    ["What", what],
    ["By", (action) => [action.by, el("div.quiet", `login ${action.login}, warehouse user ${action.warehouse_user}`)]],
    ["Batch", (action) => linkTo(report, action.batch_id)],
    ["Reason", (action) => action.reason, "wide"],
  ];
  return actions.length > 0 && section("Who did what", el("div.card", table(columns, [...actions].reverse(), 10)));
}

function openRows({ file_name, parent_batch_id, state, quarantined, rejected, repaired = 0, discarded = 0 }) {
  return file_name && !parent_batch_id && state === "PUBLISHED" ? quarantined + rejected - repaired - discarded : 0;
}

// What has become of the rows that a feed's batch left out.
function leftOutRows(report, batch) {
  if (batch.parent_batch_id) return el("p", "It is a repair of ", linkTo(report, batch.parent_batch_id), ".");
  const leftOut = batch.quarantined + batch.rejected;
  if (!batch.file_name || batch.state !== "PUBLISHED" || !leftOut) return null;
  const { repaired = 0, discarded = 0 } = batch;
  const open = openRows(batch);
  return el("p", `Of the ${counted(leftOut, "row")} left out: ${count(repaired)} repaired, ${count(discarded)} discarded, ${count(open)} open.`,
    open > 0 && !report.is_live && [" To correct them: ", el("code", command(report, `export ${batch.batch_id} --as repair`))]);
}
