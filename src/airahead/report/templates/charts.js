// Plotly figures, by kind, from the numbers that charts.py and plots.py write into the page.
const FIGURES = (() => {
  const style = getComputedStyle(document.documentElement);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const [ink, muted, rule, accent, band, baseline, later] = ["ink", "muted", "rule", "accent", "band", "baseline", "later"].map(colour);
  const { times, daily, hours, categories } = JSON.parse(document.getElementById("fan-times")?.textContent ?? "{}");

  const axis = (more) => ({ fixedrange: true, automargin: true, gridcolor: rule, zeroline: false, ticklabelstandoff: 6, ...more });
  const layout = (xaxis, yaxis, more) => ({
    font: { family: style.fontFamily, size: 12, color: muted },
    margin: { l: 8, r: 12, t: 10, b: 8 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    dragmode: false,
    hovermode: "x unified",
    hoverlabel: { bgcolor: "white", bordercolor: rule, font: { color: ink }, namelength: -1 },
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

  const DAYS = [{ dtickrange: [null, 86399999], value: "%H:%M\n%a %-d %b" }, { dtickrange: [86400000, null], value: "%a %-d\n%b" }];

  // One closed outline for each stretch between gaps.
  function outlined({ x, low, high }) {
    const stretches = [[]];
    x.forEach((_, at) => (low[at] == null ? stretches.push([]) : stretches.at(-1).push(at)));
    const outline = (out, back) => stretches.flatMap((ats) => [...ats.map((at) => out[at]), ...ats.map((at) => back[at]).reverse(), null]);
    return [{ x: outline(x, x), y: outline(low, high), mode: "none", fill: "toself", fillcolor: band, hoverinfo: "skip" }];
  }

  // Each category is a stripe with its name on the axis, so the chart reads without colour.
  function index({ low, median, high, percents }) {
    const most = Math.max(...high);
    const stripes = categories.filter(([, from], rank) => rank < 2 || from <= most).map(([name, from, to, tone]) => ({
      name, from: from - 0.5, to: Math.max(to, from === categories.at(-1)[1] ? most : 0) + 0.5,
      colour: getComputedStyle(document.querySelector(`.scale .${tone}`)).getPropertyValue("--level"),
    }));
    const odds = (at) => percents[at].flatMap((percent, rank) => (percent ? [`${categories[rank][0]} ${Math.min(percent, 99)} %`] : []));
    return {
      data: [
        ...outlined({ x: hours, low, high }),
        {
          ...line("", hours, median, ink),
          text: hours.map((_, at) => [`(${low[at]} to ${high[at]})`, ...odds(at)].join("<br>")),
          hovertemplate: "%{y} %{text}<extra></extra>",
        },
      ],
      layout: layout(
        {
          type: "date", tickangle: 0, nticks: 6, showgrid: false, hoverformat: "%a %-d %b, %H:%M", tickformatstops: DAYS,
          ...(hours.length > 1 && { range: [hours[0], hours.at(-1)] }),
        },
        {
          range: [stripes[0].from, stripes.at(-1).to], showgrid: false, tickfont: { size: 11 },
          tickvals: stripes.map(({ from, to }) => (from + to) / 2), ticktext: stripes.map(({ name }) => name),
        },
        {
          shapes: stripes.map(({ from, to, colour }) => ({
            type: "rect", layer: "below", xref: "paper", x0: 0, x1: 1, y0: from, y1: to, fillcolor: colour, opacity: 0.25, line: { color: ink, width: 0.5 },
          })),
        },
      ),
    };
  }

  function fan({ lines, scale, unit, fromZero }, width) {
    const numbers = Object.fromEntries(Object.entries(lines).map(([name, line]) => [name, line.map((whole) => whole && whole / scale)]));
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
          tickformatstops: DAYS,
        },
        { rangemode: fromZero ? "tozero" : "normal" },
        {
          margin: { l: 44, r: 20, t: 28, b: 8 },
          // Half a step, or a time near the origin would also list values from the other side of it.
          hoverdistance: Math.ceil((width - 64) / (times.length - 1) / 2),
          shapes: [{ type: "line", x0: origin, x1: origin, y0: 0, y1: 1, yref: "paper", line: { color: muted, width: 1 } }],
          annotations: [
            label("forecast →", origin, ahead.length * 4 < past.length ? "right" : "left", 0),
            { ...label(unit || " ", 0, "left", -40), xref: "paper", yshift: 5 },
          ],
        },
      ),
    };
  }

  const MARKS = {
    line: ({ name, x, y, dashed }, color) => [line(name, x, y, color, { width: 1.8, dash: dashed ? "5px,3px" : "solid" })],
    dots: ({ name, x, y }, color) => [{ name, x, y, mode: "markers", marker: { color, size: x.length > 200 ? 3 : 7, opacity: x.length > 200 ? 0.4 : 1 } }],
    bars: ({ name, x, y }, color) => [{ name, x, y, type: "bar", marker: { color } }],
    band: outlined,
    boxes: ({ x, q05, q25, q50, q75, q95, mean }, color) => [
      { type: "box", x, lowerfence: q05, q1: q25, median: q50, q3: q75, upperfence: q95, width: 0.62, whiskerwidth: 0, line: { color, width: 1.3 }, fillcolor: band, hoverinfo: "skip" },
      {
        x, y: mean, mode: "markers", marker: { color: later, size: 5 },
        text: x.map((_, at) => `Median ${q50[at]}<br>Middle half ${q25[at]} to ${q75[at]}<br>5 to 95 %: ${q05[at]} to ${q95[at]}`),
        hovertemplate: "Mean %{y}<br>%{text}<extra></extra>",
      },
    ],
  };

  const DATES = {
    hoverformat: "%-d %b %Y, %H:%M",
    tickformatstops: [[null, 86399999, "%H:%M\n%-d %b"], [86400000, 2e9, "%-d %b\n%Y"], ["M1", "M11", "%b\n%Y"], ["M12", null, "%Y"]]
      .map(([from, to, value]) => ({ dtickrange: [from, to], value })),
  };

  function plot({ marks, x, y }, width) {
    const scale = ({ title, suffix, labels, range, tick, from_zero, log }) => {
      const stride = labels && Math.ceil(labels.length * (Math.max(...labels.map((name) => name.length)) * 7 + 5) / (width - 50));
      return {
        title: { text: title, font: { size: 12 }, standoff: 6 }, ticksuffix: suffix, range, dtick: tick,
        rangemode: from_zero ? "tozero" : "normal",
        ...(log && { type: "log" }),
        // Short labels are thinned to fit; long ones, which cannot be guessed from their neighbours, are turned.
        ...(labels && {
          range: [-0.6, labels.length - 0.4], tick0: 0, labelalias: { ...labels },
          ...(labels.every((name) => name.length <= 3) ? { dtick: stride } : { dtick: 1, tickangle: "auto" }),
        }),
      };
    };
    const rules = [["x", "y", x.rule], ["y", "x", y.rule]].filter(([, , level]) => level != null).map(([on, along, level]) => ({
      type: "line", layer: "below", line: { color: baseline, width: 1, dash: "2px,2px" },
      [`${on}0`]: level, [`${on}1`]: level, [`${along}ref`]: "paper", [`${along}0`]: 0, [`${along}1`]: 1,
    }));
    // Plotly would pad a line's ends to make room for its lone dots.
    const ends = marks.flatMap((mark) => [mark.x[0], mark.x.at(-1)]).sort((a, b) => (a < b ? -1 : 1));
    if (!x.log && !x.from_zero && ends[0] < ends.at(-1) && marks.every(({ shape }) => shape === "line" || shape === "band")) {
      x.range ??= [ends[0], ends.at(-1)];
    }
    const scattered = marks.some((mark) => mark.shape === "dots");
    return {
      data: marks.flatMap((mark) => MARKS[mark.shape](mark, colour(mark.colour)))
        .map((trace) => (trace.name === "" && !scattered ? { ...trace, hovertemplate: "%{y}<extra></extra>" } : trace)),
      layout: layout({ showgrid: scattered, nticks: width > 600 ? 10 : 6, tickangle: 0, ...(typeof ends[0] === "string" && DATES), ...scale(x) }, scale(y), { shapes: rules, margin: { l: 8, r: 18, t: 10, b: 8 }, ...(scattered && { hovermode: "closest" }) }),
    };
  }

  const rose = ({ directions, shares, classes, ramp }) => ({
    data: shares.map((r, at) => ({
      type: "barpolar", r, theta: directions, width: 320 / directions.length, text: directions.map(() => classes[at]),
      marker: { color: colour(ramp + at), line: { color: "white", width: 0.5 } },
      hovertemplate: "%{text}: %{r:.1%} of the time<extra></extra>",
    })),
    layout: layout({}, {}, {
      hovermode: "closest", margin: { l: 26, r: 26, t: 26, b: 26 },
      polar: {
        bgcolor: "transparent", hole: 0.06,
        angularaxis: { rotation: 90, direction: "clockwise", tickvals: [0, 90, 180, 270], ticktext: ["N", "E", "S", "W"], ticks: "", gridcolor: rule, linecolor: rule },
        radialaxis: { tickformat: ".0%", nticks: 4, labelalias: { "0%": " " }, ticks: "", showline: false, gridcolor: rule, tickfont: { size: 10 }, ...quietest(directions, shares) },
      },
    }),
  });
  // The radial labels go where the petals are shortest, clear of the compass's letters.
  function quietest(directions, shares) {
    const lengths = directions.map((_, at) => shares.reduce((sum, share) => sum + share[at], directions[at] % 90 ? 0 : 1));
    const angle = 90 - directions[lengths.indexOf(Math.min(...lengths))];
    return { angle, tickangle: angle };
  }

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

  return { fan, index, plot, rose, reliability };
})();
