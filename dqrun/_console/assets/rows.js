// A batch's rows: paged, searchable, and for a steward to correct where they are in quarantine.

const ROW_LISTS = { open: "Still in quarantine", failing: "Failing rows", rejected: "Rejected records" };
// What has been typed and not yet sent: by batch, and then by line.
const edits = new Map();

addEventListener("beforeunload", (event) => [...edits.values()].some((lines) => lines.size) && !awaited.size && event.preventDefault());

function showOpenRows(batchId) {
  const rows = document.getElementById("rows");
  if (!rows || !rows.offsetParent) return (location.hash = `${address("batch", batchId)}?rows=open`);
  rows.querySelector(".choice button")?.click();
  rows.scrollIntoView();
  (rows.querySelector("td.bad input") ?? rows.querySelector("input")).focus({ preventScroll: true });
}

function rowsSection(batch, kinds, repair) {
  const body = el("div");
  const show = (kind) => body.replaceChildren(el("div", rowList(batch, kind, kind === "open" && repair)));
  const chosen = kinds.find((kind) => kind === choices().get("rows")) ?? kinds[0];
  show(chosen);
  const tabs = choice("Rows", kinds.map((kind) => [ROW_LISTS[kind], kind]), chosen, (rows) => (remember({ rows, start: null }), show(rows)));
  return el("section", { id: "rows" }, el("div.heading", el("h2", kinds.length > 1 ? "Rows" : ROW_LISTS[chosen]), kinds.length > 1 && tabs), body);
}

function rowList(batch, kind, repair) {
  const path = `batches/${batch.batch_id}`;
  const editor = repair && rowEditor(batch, repair);
  const load = (start) => ask(`${path}/rows/${kind}?${new URLSearchParams({ start, search: choices().get("search") ?? "" })}`);
  const list = pagedList(load, (page) => rowTable(page, editor), "No such row.");
  const download = (ending, label) => el("a.button", { href: `/api/${path}/open-rows.${ending}`, download: "" }, label);
  return [
    editor && el("p.note", "Correct the cells here, or in a spreadsheet. Write dates as 2024-12-31 and numbers as 1234.5."),
    el("div.tools",
      searchField("Search the rows", (search) => (remember({ search }), list.show(0))),
      kind === "open" && [download("xlsx", "Download for Excel"), download("csv", "Download CSV"), editor && editor.upload]),
    editor && editor.error,
    list.card,
    editor && el("div.tools", editor.review),
  ];
}

function rowTable({ columns, rows }, editor) {
  const cell = (row) => (text, at) => {
    const isBad = row.bad.includes(at);
    const content = editor ? editor.cell(row, columns[at], text, isBad) : [dataValue(text), isBad && el("i.unseen", " (fails)")];
    return el(isBad ? "td.bad" : "td", { "data-label": columns[at] }, content);
  };
  // In a wide table the problem would be out of sight at the end.
  const body = rows.map((row) => el("tr",
    el("td.problem", { "data-label": "Problem" }, row.problem),
    row.cells.map(cell(row)),
    editor && el("td", { "data-label": "Decision" }, editor.fate(row))));
  const head = ["Problem", ...columns, editor && "Decision"].filter(Boolean).map((name) => el("th", { scope: "col" }, name));
  return el("div.scrolls", { tabindex: 0, role: "group", "aria-label": "The rows" }, el("table.rows", el("thead", el("tr", head)), el("tbody", body)));
}

function rowEditor(batch, repair) {
  const id = batch.batch_id;
  const lines = edits.get(id) ?? edits.set(id, new Map()).get(id);
  const error = el("p.error", { role: "alert" });
  async function send(query, request) {
    error.replaceChildren();
    try {
      openDecision(id, nameOf(batch), repair, await ask(`batches/${id}/corrections${query}`, { method: "POST", ...request }));
    } catch (failure) {
      error.replaceChildren(failure.message);
      error.scrollIntoView({ block: "nearest" });
    }
  }
  const review = button("", () => send("", { json: { lines: Object.fromEntries(lines) } }), "first");
  function recount() {
    review.textContent = lines.size ? `Review ${counted(lines.size, "row")}…` : "No row is corrected yet";
    review.disabled = !lines.size;
  }
  recount();
  const picker = el("input", { type: "file", accept: ".csv,.xlsx", hidden: "", "aria-label": "Corrections", onchange() {
    const [file] = picker.files;
    if (file.size > visit.limit) error.replaceChildren(`${file.name} is over the limit of ${visit.limit / 1e6} MB. Send fewer rows at a time.`);
    else send(`?name=${encodeURIComponent(file.name)}`, { body: file });
    picker.value = "";
  } });
  const editOf = (row) => lines.get(row.line) ?? lines.set(row.line, { cells: {}, discard: false }).get(row.line);

  function cell(row, name, text, isBad) {
    const typed = lines.get(row.line)?.cells[name];
    const oninput = () => {
      editOf(row).cells[name] = input.value;
      input.classList.add("changed");
      input.closest("tr").querySelector("select").value = editOf(row).discard ? "discard" : "publish";
      recount();
    };
    const attributes = { value: typed ?? text, size: Math.min(Math.max(text?.length ?? 0, 6) + 2, 40), "aria-label": `${name} of line ${row.line}`, "aria-invalid": isBad, autocomplete: "off", spellcheck: false, oninput };
    const input = el(typed == null ? "input" : "input.changed", attributes);
    return input;
  }
  function fate(row) {
    const onchange = () => {
      if (select.value) editOf(row).discard = select.value === "discard";
      else lines.delete(row.line);
      for (const [at, input] of [...select.closest("tr").querySelectorAll("input")].entries()) {
        if (!select.value) Object.assign(input, { value: row.cells[at] ?? "", className: "" });
      }
      recount();
    };
    const options = [["", "Leave open"], ["publish", "Publish"], ["discard", "Discard"]].map(([value, label]) => el("option", { value }, label));
    const select = el("select", { "aria-label": `Decision on line ${row.line}`, onchange }, options);
    select.value = !lines.has(row.line) ? "" : lines.get(row.line).discard ? "discard" : "publish";
    return select;
  }
  return { cell, fate, review, error, upload: [button("Upload corrections…", () => picker.click()), picker] };
}
