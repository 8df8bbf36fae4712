// Follows the system's colour scheme, until the button chooses the other. That choice is remembered.
{
  const KEY = "kbench-theme";
  const system = matchMedia("(prefers-color-scheme: dark)");
  const classes = document.documentElement.classList;
  let chosen = null;
  try {
    chosen = localStorage.getItem(KEY);
  } catch {} // a sandboxed frame has no storage
  const apply = () => classes.toggle("dark", chosen ? chosen === "dark" : system.matches);
  apply();
  system.addEventListener("change", apply);
  addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const isDark = !classes.contains("dark");
    chosen = isDark === system.matches ? null : isDark ? "dark" : "light";
    apply();
    try {
      if (chosen) localStorage.setItem(KEY, chosen);
      else localStorage.removeItem(KEY);
    } catch {}
  });
}
