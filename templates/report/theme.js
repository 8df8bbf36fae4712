// Follows the system's colour scheme, and the button.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    document.dispatchEvent(new Event("themechange"));
  };
  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  document.getElementById("theme").addEventListener("click", () => {
    setDark(!document.documentElement.classList.contains("dark"));
  });
}
