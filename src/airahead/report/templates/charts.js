// Plotly figures, by kind, from the numbers that charts.py writes into the page.
const FIGURES = (() => {
  const style = getComputedStyle(document.documentElement);
  const [ink, muted, rule, accent, band, baseline, later] = ["ink", "muted", "rule", "accent", "band", "baseline", "later"]
    .map((name) => style.getPropertyValue(`--${name}`).trim());
  const { times, daily } = JSON.parse(document.getElementById("fan-times").textContent);

  const axis = (more) => ({ fixedrange: true, automargin: true, gridcolor: rule, zeroline: false, ticklabelstandoff: 6, ...more });
  const layout = (xaxis, yaxis, more) => ({
    font: { family: style.fontFamily, size: 12, color: muted },
    margin: { l: 8, r: 12, t: 10, b: 8 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: { bgcolor: "white", bordercolor: rule, font: { color: ink } },
    xaxis: axis({ spikecolor: muted, spikethickness: -2, ...xaxis }),
    yaxis: axis({ exponentformat: "none", separatethousands: true, nticks: 6, ...yaxis }),
    ...more,
  });
  // A value between two gaps has no line, so it gets a dot.
  const line = (name, x, y, color, more) => ({
    name, x, y,
    mode: "lines+markers",
    line: { color, width: 2, ...more },
    marker: { size: y.map((_, at) => (y[at - 1] == null && y[at + 1] == null ? 6 : 0)), opacity: 1, line: { width: 0 } },
  });

  function fan(numbers) {
    const past = times.slice(0, numbers.past.length);
    const origin = past.at(-1);
    const ahead = times.slice(past.length);
    // The bands open from the last reading, or else as wide as they begin, so that one lead also shows.
    const opened = (values) => [numbers.past.at(-1) ?? values[0], ...values];
    const range = (low, high) => ({
      x: [origin, ...ahead, ...[origin, ...ahead].reverse()],
      y: [...opened(low), ...opened(high).reverse()],
      mode: "none", fill: "toself", fillcolor: band, hoverinfo: "skip",
    });
    const label = (text, x, xanchor, xshift) => ({ text, x, xanchor, xshift, y: 1, yref: "paper", yanchor: "bottom", showarrow: false });
    return {
      data: [
        range(numbers.q10, numbers.q90),
        range(numbers.q25, numbers.q75),
        line("Measured", past, numbers.past, ink, { width: 1.6 }),
        {
          ...line("Forecast", ahead, numbers.q50, accent, { width: 2.4 }),
          text: numbers.q10.map((low, at) => `${low} to ${numbers.q90[at]}`),
          hovertemplate: "%{y} (%{text})",
        },
        line("Measured afterwards", ahead, numbers.observed, later, { width: 1.8, dash: "3px,2px" }),
      ],
      layout: layout(
        {
          type: "date", range: [times[0], times.at(-1)], tickangle: 0, nticks: 7,
          hoverformat: daily ? "%a %-d %b" : "%a %-d %b, %H:%M",
          tickformatstops: [{ dtickrange: [null, 86399999], value: "%H:%M\n%a %-d %b" }, { dtickrange: [86400000, null], value: "%a %-d\n%b" }],
        },
        { rangemode: numbers.fromZero ? "tozero" : "normal" },
        {
          margin: { l: 44, r: 20, t: 24, b: 8 },
          shapes: [{ type: "line", x0: origin, x1: origin, y0: 0, y1: 1, yref: "paper", line: { color: muted, width: 1 } }],
          annotations: [
            label("forecast →", origin, ahead.length * 4 < past.length ? "right" : "left", 0),
            { ...label(numbers.unit || " ", 0, "left", -40), xref: "paper" },
          ],
        },
      ),
    };
  }

  const lead = ({ hours, mae, persistence_mae }) => ({
    data: [line("Persistence", hours, persistence_mae, baseline, { dash: "5px,3px" }), line("Forecast", hours, mae, accent)],
    layout: layout({ ticksuffix: " h", showgrid: false, rangemode: "tozero", nticks: 6, tickangle: 0 }, { rangemode: "tozero" }),
  });

  function reliability({ stated, observed, cases }) {
    const share = (text) => ({ title: { text, font: { size: 12 } }, range: [-0.05, 1.05], dtick: 0.25, tickformat: ".0%" });
    return {
      data: [
        { x: [0, 1], y: [0, 1], mode: "lines", line: { color: baseline, width: 1.5, dash: "5px,3px" }, hoverinfo: "skip" },
        {
          ...line("", stated, observed, accent, { width: 1 }),
          marker: { size: cases.map((count) => 5 + 17 * Math.sqrt(count / Math.max(...cases))), opacity: 1 },
          customdata: cases,
          hovertemplate: "Happened in %{y} of %{customdata:,} cases<extra></extra>",
        },
      ],
      layout: layout(share("Stated chance"), share("How often it happened"), { hovermode: "closest" }),
    };
  }

  return { fan, lead, reliability };
})();
