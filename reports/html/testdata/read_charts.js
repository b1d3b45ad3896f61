// Reads a sweep's charts as a person does: by where things are drawn, against the labels of the axes.
(() => {
  const all = (parent, selector) => [...parent.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const middle = (element) => box(element).x + box(element).width / 2;
  const inZone = (plot, x) => all(plot, ".zone").some((zone) => x > box(zone).left);
  const number = (words) => parseFloat(words) * (words.endsWith("s") ? 1000 : 1);

  /** Gives the value at a place, and what a pixel is worth. An axis with under two labels cannot be read. */
  function scale(ticks, placeOf) {
    if (ticks.length < 2) return { pixel: 0, at: () => -1 };
    const [first, last] = [ticks[0], ticks.at(-1)];
    const slope = (number(last.textContent) - number(first.textContent)) / (placeOf(last) - placeOf(first));
    return { pixel: Math.abs(slope), at: (place) => number(first.textContent) + slope * (place - placeOf(first)) };
  }

  function scatter(plot) {
    const x = scale(all(plot, ".tick.x"), middle);
    const y = scale(all(plot, ".tick.y"), (tick) => box(tick).bottom);
    const marks = all(plot, ".label, .dot");
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    return all(plot, ".dot").map((dot) => {
      const label = plot.querySelector(`.label[href="${dot.hash}"]`);
      return {
        X: { Value: x.at(middle(dot)), Pixel: x.pixel },
        Y: { Value: y.at(box(dot).y + box(dot).height / 2), Pixel: y.pixel },
        NotOver: inZone(plot, middle(dot)),
        Filled: getComputedStyle(dot).backgroundColor === getComputedStyle(dot).borderTopColor,
        Label: label && !marks.some((other) => other !== label && meet(box(label), box(other))) ? label.textContent : "",
      };
    });
  }

  function histogram(figure) {
    const x = scale(all(figure, ".tick.x"), middle);
    const median = middle(figure.querySelector(".middle"));
    return {
      Measure: figure.querySelector("h3").textContent,
      Caption: figure.querySelector("p").textContent,
      Median: { Value: x.at(median), Pixel: x.pixel },
      MedianInZone: inZone(figure, median),
      Height: box(figure.querySelector(".bar")).height,
      Bars: all(figure, ".bar").map((bar) => ({
        From: x.at(box(bar).left),
        To: x.at(box(bar).right),
        InZone: inZone(figure, middle(bar)),
        Height: box(bar.firstChild).height,
      })),
    };
  }

  const range = (cell) => ({
    Measure: cell.dataset.label,
    Words: cell.textContent.trim(),
    Bars: [".p50", ".p99", ".max"].map((name) => cell.querySelector(name)).map((bar) => ({
      Length: box(bar).width / box(bar.parentElement).width,
      Striped: getComputedStyle(bar).backgroundImage !== "none",
    })),
  });

  for (const variant of all(document, ".variant")) variant.open = true;
  return {
    Scatters: all(document, ".scatter .plot").map(scatter),
    Variants: all(document, ".variant").map((variant, i) => ({
      Ranges: all(document, `#variants tbody tr:nth-child(${i + 1}) .range`).map(range),
      Histograms: all(variant, ".histogram").map(histogram),
      Table: Object.fromEntries(all(variant, ".measures tbody tr").map((row) => [row.cells[0].textContent, all(row, ".number").map((cell) => cell.textContent)])),
    })),
  };
})()
