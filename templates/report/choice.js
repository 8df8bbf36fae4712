// The chosen layer is in the URL, as #op=7, so that a link can carry it.
let chooser = null; // the part of the page in which the reader last chose one

const chosenLayer = () => new URLSearchParams(location.hash.slice(1)).get("op") || null;

const chooseLayer = (key, source) => {
  chooser = source ?? chooser;
  location.hash = `op=${key}`;
};

const markChoice = (parent) => {
  const chosen = chosenLayer();
  for (const each of parent.querySelectorAll("[data-layer]")) {
    each.classList.toggle("chosen", each.dataset.layer === chosen);
  }
};

addEventListener("hashchange", () => markChoice(document));

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a");
  const row = event.target.closest("tr[data-layer]");
  if (link?.closest("nav, #headlines")) {
    event.preventDefault(); // which would put the section in the URL, in place of the layer
    document.getElementById(link.hash.slice(1)).scrollIntoView();
  } else if (link ? link.getAttribute("href").startsWith("#op=") : row && getSelection().isCollapsed) {
    event.preventDefault();
    const source = link ?? row.querySelector("a");
    chooseLayer(source.hash.slice("#op=".length), source.closest("main") && source);
  }
});
