// Run in a report's page by the browser test. It says what is drawn, and what is amiss.
async interactive => {
  const faults = [], tips = [], figures = document.querySelectorAll("figure");
  for (const figure of figures) {
    const fault = what => faults.push(figure.querySelector("h3").textContent + ": " + what);
    const plot = figure.querySelector(".plot");
    const {option, bars = []} = JSON.parse(figure.querySelector("script").textContent);
    const frame = plot.getBoundingClientRect();
    // Rules and ticks are grey, so a shape in a series' colour is data.
    const paints = [...plot.querySelectorAll("rect, path, circle, polygon")].flatMap(shape => {
      const box = shape.getBoundingClientRect(), style = getComputedStyle(shape);
      const inside = box.width + box.height > 0 && box.left >= frame.left - 9 && box.right <= frame.right + 9;
      return inside ? [style.fill, style.stroke] : [];
    });
    for (const {data, lineStyle, itemStyle} of option.series) {
      const probe = new Option().style;
      probe.color = data[0].itemStyle?.color ?? lineStyle?.color ?? (itemStyle.color === "transparent" ? itemStyle.borderColor : itemStyle.color);
      if (!paints.includes(probe.color)) fault("nothing is drawn in " + probe.color);
    }
    for (const label of bars) if (!plot.textContent.includes(label)) fault("no label " + label);
    if (!plot.querySelector("text")) fault("no ticks");
    for (const tick of plot.querySelectorAll(".static text:not(.name)")) {
      const box = tick.getBoundingClientRect();
      if (box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1)) fault("a tick is cut off: " + tick.textContent);
    }
    if (Boolean(plot.querySelector(".static")) === interactive) fault("the wrong drawing is shown");

    if (!interactive) tips.push(...[...plot.querySelectorAll("title")].map(title => title.textContent));
    for (const [seriesIndex, {data}] of interactive ? option.series.entries() : []) {
      const dataIndex = data.findIndex(point => point.name);
      if (dataIndex < 0) continue;
      echarts.getInstanceByDom(plot).dispatchAction({type: "showTip", seriesIndex, dataIndex});
      await new Promise(done => setTimeout(done));
      const tip = plot.querySelector(".tip")?.textContent;
      if (tip !== data[dataIndex].name) fault(`the tip is ${tip}, not ${data[dataIndex].name}`);
      tips.push(tip);
    }
  }
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  if (document.querySelector("img")) faults.push("a label became an element");
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return {figures: figures.length, faults, text: document.body.innerText, tips: tips.join("\n")};
}
