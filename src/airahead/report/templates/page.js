// Draws each chart as it nears the screen, and works the tabs, the links to stations and the search.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  document.documentElement.classList.add("scripted");

  function draw(chart) {
    if (chart.data || !chart.offsetWidth || chart.closest("details:not([open])")) return;
    const numbers = JSON.parse(chart.querySelector("script").textContent);
    const { data, layout } = FIGURES[numbers.kind](numbers, chart.offsetWidth);
    Plotly.newPlot(chart, data, layout, { displayModeBar: false, responsive: true });
    // Plotly does not redraw for the printer, but a drawing with a viewBox scales to the paper.
    const scalable = () => all(".main-svg", chart).forEach((svg) =>
      svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`));
    scalable();
    chart.on("plotly_afterplot", scalable);
  }

  // One at a time, so that the first shows, and the page answers, before the last is done.
  const watcher = new IntersectionObserver(
    async (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        if (!target.offsetWidth) continue;
        target.data ? Plotly.Plots.resize(target) : draw(target);
        await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
      }
    },
    { rootMargin: "400px" },
  );
  all(".chart").forEach((chart) => watcher.observe(chart));
  addEventListener("toggle", ({ target }) => {
    const deferred = target.querySelector(":scope > noscript");
    if (!deferred) return;
    deferred.outerHTML = deferred.textContent;
    all(".chart", target).forEach((chart) => watcher.observe(chart));
  }, true);

  function complete(table) {
    const rest = table.nextElementSibling;
    if (!rest) return;
    table.tBodies[0].insertAdjacentHTML("beforeend", rest.textContent);
    rest.remove();
  }
  all(".scroll > noscript").forEach(({ parentNode: box }) => box.addEventListener("scroll", () => complete(box.firstElementChild)));
  addEventListener("beforeprint", () => {
    all(".scroll > table").forEach(complete);
    all(".chart").forEach(draw);
  });

  addEventListener("click", ({ target }) => {
    const link = target.closest(".overview a");
    if (link) document.querySelector(link.hash).open = true;
    const chosen = target.closest(".tabs button");
    if (!chosen) return;
    const group = chosen.closest(".tabbed");
    const tabs = all(":scope > .tab", group);
    all("button", chosen.parentNode).forEach((button, at) => {
      button.setAttribute("aria-pressed", button === chosen);
      tabs[at].classList.toggle("unchosen", button !== chosen);
    });
  });

  document.getElementById("find")?.addEventListener("input", ({ target }) => {
    all(".overview").forEach(complete);
    const wanted = target.value.trim().toLowerCase();
    all("[data-station]").forEach((part) => (part.hidden = !part.dataset.station.toLowerCase().includes(wanted)));
  });
})();
