// The browser's Print gives the whole report, and a chapter's own button only that chapter.
// What A4 and Letter leave within their margins, and the gap between columns, in pixels.
const PAPER_WIDTH = 680;
const PAPER_GAP = 32;
const root = document.documentElement;

// A chapter that is not on the screen has no width to measure.
function widthOnPaper(figure) {
  const columns = figure.closest(".columns-3") ? 3 : figure.closest(".columns-2") ? 2 : 1;
  return Math.floor((PAPER_WIDTH + PAPER_GAP) / columns - PAPER_GAP);
}

addEventListener("beforeprint", () => {
  const scope = root.classList.contains("one-chapter") ? document.querySelector(".shown") : document;
  // The browser's change of layout would otherwise draw them again while it prints.
  inView.disconnect();
  for (const figure of scope.querySelectorAll(".chart")) {
    if (!figure.closest(".diagnostics:not([open])")) draw(figure, widthOnPaper(figure));
  }
});
addEventListener("afterprint", () => {
  root.classList.remove("one-chapter");
  redraw(document);
});
for (const button of document.querySelectorAll(".print")) {
  button.onclick = () => {
    root.classList.toggle("one-chapter", button.name === "chapter");
    print();
  };
}
