// Run in a report's page by the browser test. It says what is drawn, and what is amiss.
async interactive => {
  const faults = [], tips = [], figures = document.querySelectorAll("figure");
  for (const figure of figures) {
    const fault = what => faults.push(figure.querySelector("h3").textContent + ": " + what);
    const plot = figure.querySelector(".plot");
    const drawing = plot.querySelector(".drawing"), shown = drawing ?? plot.querySelector(".static");
    const {option} = JSON.parse(figure.querySelector("script").textContent);
    const frame = plot.getBoundingClientRect();
    // Rules and ticks are grey, so a shape in a series' colour is data.
    const paints = [...shown.querySelectorAll("rect, path, circle, polygon")].flatMap(shape => {
      const box = shape.getBoundingClientRect(), style = getComputedStyle(shape);
      const inside = box.width + box.height > 0 && box.left >= frame.left - 9 && box.right <= frame.right + 9;
      return inside ? [style.fill, style.stroke] : [];
    });
    for (const {data, lineStyle, itemStyle} of option.series) {
      const probe = new Option().style;
      probe.color = data[0].itemStyle?.color ?? lineStyle?.color ?? (itemStyle.color === "transparent" ? itemStyle.borderColor : itemStyle.color);
      // ECharts gives a tint's opacity apart from its colour.
      const hue = color => color.match(/\d+, \d+, \d+/)?.[0];
      if (!paints.map(hue).includes(hue(probe.color))) fault("nothing is drawn in " + probe.color);
    }
    if (!shown.querySelector("text")) fault("no ticks");
    for (const words of [...shown.querySelectorAll("text"), ...plot.querySelectorAll(".words span, .words b")]) {
      const box = words.getBoundingClientRect();
      if (box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 2)) fault("cut off: " + words.textContent);
    }
    if (Boolean(drawing) !== interactive || [...plot.querySelectorAll("[role=img]")].filter(d => d.checkVisibility()).length !== 1) fault("the wrong drawing is shown");
    if (shown.role !== "img" || shown.ariaLabel !== figure.querySelector("h3").textContent) fault("its accessible name is " + shown.ariaLabel);
    if (figure.matches(".heat") && figure.querySelectorAll(".scale i").length < 2) fault("no scale");

    if (!interactive) tips.push(...[...plot.querySelectorAll("title")].map(title => title.textContent));
    for (const [seriesIndex, {data}] of interactive ? option.series.entries() : []) {
      const dataIndex = data.findIndex(point => point.name);
      if (dataIndex < 0) continue;
      echarts.getInstanceByDom(drawing).dispatchAction({type: "showTip", seriesIndex, dataIndex});
      await new Promise(done => setTimeout(done));
      const tip = plot.querySelector(".tip")?.textContent;
      if (tip !== data[dataIndex].name) fault(`the tip is ${tip}, not ${data[dataIndex].name}`);
      tips.push(tip);
    }
  }
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  await new Promise(done => setTimeout(done, 10));
  for (const box of innerWidth < 600 ? document.querySelectorAll(".scroll") : []) {
    if (box.scrollWidth > box.clientWidth) faults.push("a table is cut off: " + box.querySelector("th").textContent);
  }
  if (document.querySelector("img")) faults.push("a label became an element");
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return {figures: figures.length, faults, text: document.body.innerText, tips: tips.join("\n")};
}
