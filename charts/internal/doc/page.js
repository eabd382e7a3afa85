// The page is whole without this script. It opens the folds for printing, fits tables to a phone
// and, where ECharts has loaded, lays an interactive drawing over each static plot. Labels reach
// ECharts only through functions, and the page only as textContent.
addEventListener("DOMContentLoaded", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const theme = name => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
  const darkTheme = matchMedia("screen and (prefers-color-scheme: dark)");

  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all("details:not([open])");
    for (const fold of opened) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of opened) fold.open = false;
  });

  function fitTables() {
    for (const box of all(".scroll")) {
      box.classList.remove("listed");
      if (innerWidth >= 600 || box.scrollWidth <= box.clientWidth) continue;
      const titles = [...box.querySelectorAll("th")].map(th => th.textContent);
      for (const cell of box.querySelectorAll("td")) cell.dataset.title = titles[cell.cellIndex];
      box.classList.add("listed");
    }
  }
  fitTables();
  addEventListener("resize", fitTables);
  addEventListener("toggle", fitTables, true);

  function ticked(axis, ticks, wide, rotate = 0) {
    const shown = new Map((ticks || []).filter(t => wide || !t.wide).map(t => [t.value, t.text]));
    const numeric = axis.type !== "category";
    const places = numeric ? {customValues: [...shown.keys()]} : {};
    const nearest = value => [...shown.keys()].find(v => Math.abs(v - value) <= 1e-9 * Math.abs(v));
    return {
      axisLabel: {...places, show: true, color: theme("quiet"), rotate, interval: 0, formatter: value => shown.get(nearest(+value)) ?? ""},
      axisTick: {...places, show: false},
      splitLine: {show: numeric, lineStyle: {color: [...shown.keys()].map(v => theme(v === 0 ? "zero" : "rule"))}},
      axisLine: {show: false},
    };
  }

  // A few round ticks for the part of an axis that is in view. A logarithmic axis holds logarithms.
  function zoomedTicks({min, max}, {start, end}, {prefix, suffix, log}) {
    const [lo, hi] = [start, end].map(percent => min + (max - min) * percent / 100);
    const roundStep = least => [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(least))).find(step => step >= least);
    let values;
    if (log) {
      values = [1, 3, 5, 7].map(eighth => {
        const value = 10 ** (lo + (hi - lo) * eighth / 8), step = roundStep(value * Math.min(0.4, (hi - lo) / 8));
        return Math.round(value / step) * step;
      });
    } else {
      const step = roundStep((hi - lo) / 4.5);
      values = [0, 1, 2, 3, 4].map(n => (Math.ceil(lo / step) + n) * step);
    }
    const word = value => Math.abs(value).toLocaleString("en-US", {maximumSignificantDigits: 7, notation: value >= 5000 && !prefix ? "compact" : "standard"});
    return values.map(value => ({value: log ? Math.log10(value) : value, text: (value < 0 ? "-" : "") + prefix + word(value).replace("K", "k") + suffix}))
      .filter(tick => lo <= tick.value && tick.value <= hi);
  }

  const tip = point => element("div", {className: "tip", style: "white-space:pre-wrap;max-width:min(280px,60vw)", textContent: point.data.name});

  // The buttons close in on the focus, if there is one and the reader has not moved away from it.
  function addZoom(figure, chart, focus) {
    const zoomBy = factor => {
      const view = chart.getOption().dataZoom, focused = focus?.every((at, i) => view[i].start <= at && at <= view[i].end);
      chart.dispatchAction({type: "dataZoom", batch: view.map(({start, end}, dataZoomIndex) => {
        const half = Math.min(50, (end - start) * factor / 2), wanted = focused ? focus[dataZoomIndex] : (start + end) / 2;
        const middle = Math.max(half, Math.min(100 - half, wanted));
        return {dataZoomIndex, start: middle - half, end: middle + half};
      })});
    };
    const button = (textContent, ariaLabel, factor) => element("button", {textContent, ariaLabel, onclick: () => zoomBy(factor)});
    const controls = element("div", {className: "zoom"});
    controls.append(button("+", "Zoom in", 0.5), button("−", "Zoom out", 2), button("Reset", "Reset the zoom", Infinity), "Ctrl+wheel or pinch");
    figure.querySelector(".x").after(controls);
    // ECharts would swallow every turn of the wheel, and the page could not be scrolled past it.
    for (const type of ["wheel", "mousewheel"]) {
      chart.getDom().addEventListener(type, event => event.ctrlKey || event.stopPropagation(), {capture: true, passive: true});
    }
  }

  function makeInteractive(figure) {
    const data = figure.querySelector("script").textContent;
    const {option, x, y, slanted, dark, zoom, focus} = JSON.parse(data);
    const drawing = element("div", {className: "drawing", role: "img", ariaLabel: figure.querySelector("h3").textContent});
    figure.querySelector(".static").after(drawing);
    const chart = echarts.init(drawing, null, {renderer: "svg"});
    const bars = figure.classList.contains("stacked"), grid = option.grid[0];
    const pan = on => [{xAxisIndex: 0}, {yAxisIndex: 0}].map(axis => ({...axis, type: "inside", filterMode: "none", minSpan: 0.1, moveOnMouseMove: on, preventDefaultMouseMove: on}));

    function fit() {
      const width = drawing.clientWidth;
      if (width === 0) return;
      const view = zoom && chart.getOption().dataZoom, zoomed = Boolean(view?.some(({start, end}) => end - start < 99.99));
      const [xTicks, yTicks] = zoomed ? [option.xAxis[0], option.yAxis[0]].map((axis, i) => zoomedTicks(axis, view[i], zoom[i])) : [x, y];
      const room = ticks => 8 * Math.max(0, ...ticks.map(tick => tick.text.length));
      chart.setOption({
        ...(zoom && {dataZoom: pan(zoomed), grid: {left: Math.max(grid.left, room(yTicks) + 10), right: Math.max(grid.right, room(xTicks) / 2)}}),
        xAxis: ticked(option.xAxis[0], xTicks, width >= 700, slanted ? 60 : 0),
        yAxis: bars ? {show: false} : ticked(option.yAxis[0], yTicks, true),
        series: (option.series || []).map(({name, type, data}) => ({
          // A line lies under the marks, and one with nothing to tell lets the pointer through.
          z: type === "line" ? 2 : 3, silent: !data.some(point => point.name),
          name, clip: zoomed, backgroundStyle: {color: theme("track")},
          label: {show: type === "heatmap", color: theme("ink"), fontSize: 11, formatter: ({value: [, , , label, room]}) => width >= room ? label : ""},
        })),
      });
    }

    function paint() {
      const colors = darkTheme.matches ? {...dark, "#fff": theme("paper")} : {};
      const {series} = JSON.parse(data, (key, value) => /color$/i.test(key) ? colors[value] ?? value : value).option;
      const tooltip = {formatter: tip, confine: true, backgroundColor: theme("paper"), textStyle: {color: theme("ink")}};
      chart.setOption({series, tooltip});
      fit();
    }

    chart.setOption({...option, series: [], textStyle: {fontFamily: getComputedStyle(drawing).fontFamily}});
    paint();
    darkTheme.addEventListener("change", paint);
    new ResizeObserver(() => {
      chart.resize();
      fit();
    }).observe(drawing);
    for (const button of figure.querySelectorAll(".legend button")) {
      button.disabled = false;
      button.ariaPressed = true;
      button.onclick = () => {
        button.ariaPressed = button.ariaPressed !== "true";
        for (const name of button.value.split(" ")) chart.dispatchAction({type: "legendToggleSelect", name});
      };
    }
    if (zoom) {
      addZoom(figure, chart, focus);
      chart.on("datazoom", fit);
    }
  }

  // The page asks no server for anything until its reader does.
  const load = document.getElementById("interactive");
  const enliven = () => all("figure").forEach(makeInteractive);
  if (window.echarts) return enliven();
  if (!load) return;
  load.hidden = all("figure").length === 0;
  load.onclick = () => {
    load.disabled = true;
    document.head.append(element("script", {
      src: load.dataset.src, integrity: load.dataset.integrity, crossOrigin: "anonymous", referrerPolicy: "no-referrer",
      onload: () => {
        load.remove();
        enliven();
      },
      onerror: () => Object.assign(load, {disabled: false, textContent: "The charts' script could not be fetched. Try again"}),
    }));
  };
});
