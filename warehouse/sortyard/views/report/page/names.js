// Renames, merges and drops topics, and saves the result as names.csv.
const DROPPED = "-";
const loadedNames = JSON.parse(document.getElementById("names").textContent).map((row) =>
  Object.fromEntries(Object.entries(row).map(([column, value]) => [column.toLowerCase(), value ?? ""])),
);
// By model and then by id: the new name, or an empty one for none.
const edits = new Map();

function csvCell(text) {
  // A spreadsheet would run a cell that starts like a formula. Sortyard takes the apostrophe off.
  const safe = text !== DROPPED && /^[=+@-]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function namesFile() {
  const rows = loadedNames.map((row) => ({ ...row }));
  for (const [model, names] of edits) {
    for (const [id, name] of names) {
      const row = rows.find((row) => row.model.trim().toLowerCase() === model && row.id === id);
      if (row) row.name = name;
      else rows.push({ model, id, name });
    }
  }
  const columns = Object.keys(loadedNames[0] ?? { model: "", id: "", name: "" });
  const lines = rows.filter((row) => row.name).map((row) => columns.map((column) => row[column] ?? ""));
  return [columns, ...lines].map((cells) => cells.map(csvCell).join(",")).join("\r\n") + "\r\n";
}

// Returns a function that shows the chosen topic's state.
function editor(view) {
  const form = view.querySelector(".editor");
  const topics = view.querySelector("[name=topic]");
  const names = edits.set(view.dataset.model, new Map()).get(view.dataset.model);
  const [field, merge] = [form.elements.namedItem("name"), form.elements.merge];
  const nameOf = (option) => names.get(option.value) || option.dataset.name;

  function rename(option, name) {
    for (const id of option.dataset.members.split(" ")) names.set(id, name);
  }

  // Topics that have been merged here go on sharing their name.
  function renameChosen(name) {
    const chosen = topics.selectedOptions[0];
    const shared = names.get(chosen.value);
    const isMerged = (option) => shared && shared !== DROPPED && names.get(option.value) === shared;
    for (const option of [...topics.options].filter((o) => o === chosen || isMerged(o))) rename(option, name);
    show();
  }

  function show() {
    const chosen = topics.selectedOptions[0];
    field.value = nameOf(chosen);
    const others = [...topics.options].filter((option) => option !== chosen && nameOf(option) !== DROPPED);
    merge.replaceChildren(new Option("(none)", ""), ...others.map((o) => new Option(`${o.value}: ${nameOf(o)}`, o.value)));
    const changes = [...names].map(([id, name]) => {
      const alike = [...names].filter(([other, its]) => other !== id && its === name).map(([other]) => other);
      const merged = alike.length ? `, and is one with ${alike.join(", ")}` : "";
      const change = name === DROPPED ? "is dropped" : name ? `is called “${name}”${merged}` : "is as the model found it";
      return Object.assign(document.createElement("li"), { textContent: `Topic ${id} ${change}.` });
    });
    form.querySelector("ul").replaceChildren(...changes);
    form.querySelector(".pending").hidden = !changes.length;
  }

  form.onsubmit = (event) => event.preventDefault();
  field.onchange = () => renameChosen(field.value.trim());
  merge.onchange = () => {
    const target = [...topics.options].find((option) => option.value === merge.value);
    rename(target, nameOf(target));
    renameChosen(nameOf(target));
  };
  form.onclick = ({ target }) => {
    if (target.name === "drop") renameChosen(DROPPED);
    if (target.name === "reset") rename(topics.selectedOptions[0], "");
    if (target.name === "restore") names.set(target.value, "");
    if (target.name === "reset" || target.name === "restore") show();
    // The byte order mark tells a spreadsheet that it is UTF-8.
    if (target.name === "save") download(`data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${namesFile()}`)}`, "names.csv");
  };
  return show;
}
