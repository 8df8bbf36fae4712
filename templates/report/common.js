// Text reaches the page only as textContent, so no name can become markup.
const element = (tag, text = "", className = "") =>
  Object.assign(document.createElement(tag), { textContent: text }, className && { className });

// Calls `use` with the data that reports/html/embedding.py put in `parent`.
const withData = (parent, use) => {
  const { type, textContent } = parent.querySelector("script");
  if (type === "application/json") return use(JSON.parse(textContent));
  const letters = atob(textContent);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  parent.ariaBusy = "true";
  new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json().then((data) => {
    parent.ariaBusy = null;
    use(data);
  });
};
