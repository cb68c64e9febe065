// The address alone says which chapter and topic show, so Back and links always agree with the page.
const editors = new Map([...document.querySelectorAll(".topic-view")].map((view) => [view, editor(view)]));
let isChosenHere = false;

function showTopic(view, id) {
  const select = view.querySelector("[name=topic]");
  const option = [...select.options].find((option) => option.dataset.members.split(" ").includes(id));
  select.selectedIndex = option?.index ?? 0;
  for (const part of view.querySelectorAll("[data-topic]")) part.hidden = part.dataset.topic !== select.value;
  editors.get(view)();
  redraw(view);
  if (option && !isChosenHere) {
    view.closest("section").scrollIntoView();
    select.focus({ preventScroll: true });
  }
}

function followAddress() {
  const [anchor, topic] = location.hash.slice(1).split("/");
  const articles = [...document.querySelectorAll("article")];
  const shown = articles.find((article) => article.id === anchor) ?? articles[0];
  const isAnother = !shown.classList.contains("shown");
  for (const article of articles) article.classList.toggle("shown", article === shown);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${shown.id}` ? "page" : null;
    if (link.ariaCurrent) link.scrollIntoView({ block: "nearest", inline: "center" });
  }
  if (isAnother) scrollTo(0, 0);
  for (const view of shown.querySelectorAll(".topic-view")) showTopic(view, topic);
  isChosenHere = false;
  document.body.dataset.shown = location.hash;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const keyOf = (row) => row.cells[heading.cellIndex].dataset.sort ?? row.cells[heading.cellIndex].textContent;
  const isNumber = [...body.rows].some((row) => "sort" in row.cells[heading.cellIndex].dataset);
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
  const compare = (a, b) => (isNumber ? a - b : !a.trim() - !b.trim() || a.localeCompare(b));
  body.append(...[...body.rows].sort((a, b) => compare(keyOf(a), keyOf(b)) * (isAscending ? 1 : -1)));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = isAscending ? "ascending" : "descending";
}

for (const view of editors.keys()) {
  view.querySelector("[name=topic]").onchange = ({ target }) => {
    isChosenHere = true;
    location.hash = `${view.dataset.model}/${target.value}`;
  };
}
for (const button of document.querySelectorAll(".sort")) button.onclick = () => sortBy(button.parentElement);
// A link to the topic that is already chosen changes no address.
addEventListener("click", ({ target }) => target.hash && target.hash === location.hash && followAddress());
addEventListener("hashchange", followAddress);
addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
followAddress();
