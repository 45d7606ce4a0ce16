// The rules in words, and the audit trail.

const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1)}.`;

async function rulesView() {
  const { places, faults } = await ask("rules");
  const columns = [
    ["Rule", (rule) => el("span.title", el("b", rule.rule_name), quiet(`rule ${rule.rule_id}${rule.step === "PRE_STAGE" ? " · on the file" : ""}`)), "lead"],
    ["What it asks", (rule) => [rule.says ?? badge(["Has a fault", "bad"]), rule.rule_description && el("div.quiet", rule.rule_description)], "wide"],
    ["If not", (rule) => sentence(rule.consequence), "wide"],
  ];
  const title = ({ kind, name, data_source }) => [data_source, " ", name && name.toLowerCase() !== data_source.toLowerCase() && quiet(`${kind} ${name}`)];
  return [
    el("div.heading",
      el("div", el("h1", { tabindex: -1 }, "Rules"), el("p.quiet", "As the project has them now. A batch keeps the rules that it started with.")),
      el("a.button", { href: "#/audit?kind=rules" }, "See their changes")),
    faults.length > 0 && section("Faults", el("ul.card.waiting", faults.map((fault) => el("li", fault)))),
    places.map((place) => section(title(place), el("div.card", place.rules.length ? table(columns, place.rules, 50) : el("p.blank", "It has no rule.")))),
    !places.length && section("No rules yet"),
  ];
}

function auditView() {
  const filters = () => new URLSearchParams(["from", "to", "kind", "search"].map((name) => [name, choices().get(name) ?? ""]));
  const about = (entry) => [
    entry.batch_id ? batchLink(entry, entry.about ?? entry.batch_id) : entry.about,
    el("div.quiet", [entry.data_source, entry.rule_id != null && `rule ${entry.rule_id}`, entry.rule_name].filter(Boolean).join(" · ")),
  ];
  const columns = [
    ["What", (entry) => entry.what, "lead"],
    ["When", (entry) => moment(entry.at)],
    ["By", (entry) => [entry.by, entry.login && entry.login !== entry.by && el("div.quiet", `login ${entry.login}`)]],
    ["About", about],
    ["Reason or change", (entry) => entry.detail, "wide"],
  ];
  const list = pagedList((start) => ask(`audit?start=${start}&${filters()}`), (page) => table(columns, page.entries, page.size), "Nothing was recorded that fits this.");
  const download = el("a.button", { href: `/api/audit.csv?${filters()}`, download: "" }, "Download CSV");
  function choose(changes) {
    remember(changes);
    download.href = `/api/audit.csv?${filters()}`;
    list.show(0);
  }
  const day = (label, name) => field(label, el("input", { type: "date", max: "9999-12-31", value: choices().get(name), onchange: (event) => choose({ [name]: event.target.value }) }));
  const kinds = [["All", null], ["Decisions", "decisions"], ["Rule changes", "rules"]];
  return [
    el("div.heading",
      el("div", el("h1", { tabindex: -1 }, "Audit trail"), el("p.quiet", "Every decision and every change of a rule, newest first.")),
      choice("Kind", kinds, choices().get("kind"), (kind) => choose({ kind }))),
    el("div.tools", day("From", "from"), day("To", "to"), searchField("Search", (search) => choose({ search })), download),
    list.card,
  ];
}
