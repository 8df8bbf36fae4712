// The chosen layer is in the URL, as #op=7, so that a link can carry it.
const element = (tag, text = "", className = "") =>
  Object.assign(document.createElement(tag), { textContent: text }, className && { className });

const chosenLayer = () => new URLSearchParams(location.hash.slice(1)).get("op");

const chooseLayer = (number) => {
  location.hash = `op=${number}`;
};

const markChoice = (parent) => {
  const chosen = chosenLayer();
  for (const each of parent.querySelectorAll("[data-layer]")) {
    each.classList.toggle("chosen", each.dataset.layer === chosen);
  }
};

addEventListener("hashchange", () => markChoice(document));
