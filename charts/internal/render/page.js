// Where ECharts has loaded, each static plot gives way to an interactive one. Labels reach
// ECharts only through functions, and the page only as textContent.
addEventListener("DOMContentLoaded", () => {
  if (!window.echarts) return;
  const ink = "#1f2937", quiet = "#5b6675", rule = "#e3e7ed";

  function ticked(axis, ticks, wide, rotate = 0) {
    const shown = new Map((ticks || []).filter(t => wide || !t.wide).map(t => [t.value, t.text]));
    const numeric = axis.type !== "category";
    const places = numeric ? {customValues: [...shown.keys()]} : {};
    const nearest = value => [...shown.keys()].find(v => Math.abs(v - value) <= 1e-9 * Math.abs(v));
    return {
      axisLabel: {...places, show: true, color: quiet, rotate, interval: 0, formatter: value => shown.get(nearest(+value)) ?? ""},
      axisTick: {...places, show: false},
      splitLine: {show: numeric, lineStyle: {color: [...shown.keys()].map(v => v === 0 ? "#8b95a3" : rule)}},
      axisLine: {show: false},
    };
  }

  function aboveBars(words) {
    return {
      axisLabel: {
        show: true, inside: true, interval: 0, margin: 4, verticalAlign: "bottom", padding: [0, 0, 11, 0],
        color: ink, fontSize: 13, textBorderColor: "#fff", textBorderWidth: 3, formatter: i => words[i],
      },
      axisTick: {show: false}, axisLine: {show: false}, z: 3,
    };
  }

  function tip(point) {
    const box = document.createElement("div");
    box.className = "tip";
    box.style.cssText = "white-space:pre-wrap;max-width:280px";
    box.textContent = point.data.name;
    return box;
  }

  for (const figure of document.querySelectorAll("figure")) {
    const {option, x, y, bars, slanted, labelsFrom} = JSON.parse(figure.querySelector("script").textContent);
    const plot = figure.querySelector(".plot");
    plot.replaceChildren();
    const chart = echarts.init(plot, null, {renderer: "svg"});
    chart.setOption({...option, textStyle: {fontFamily: getComputedStyle(plot).fontFamily}});
    const fit = () => {
      const width = plot.clientWidth;
      chart.resize();
      chart.setOption({
        tooltip: {formatter: tip, confine: true},
        xAxis: ticked(option.xAxis[0], x, width >= 700, slanted ? 60 : 0),
        yAxis: bars ? aboveBars(bars) : ticked(option.yAxis[0], y, true),
        series: (option.series || []).map(({name, type}) => ({
          name, clip: false, backgroundStyle: {color: "#0000000a"},
          label: {show: type === "heatmap" && width >= labelsFrom, color: ink, fontSize: 11, formatter: cell => cell.value[3]},
        })),
      });
    };
    fit();
    new ResizeObserver(fit).observe(plot);
    for (const button of figure.querySelectorAll("button")) {
      button.disabled = false;
      button.ariaPressed = true;
      button.onclick = () => {
        button.ariaPressed = button.ariaPressed !== "true";
        chart.dispatchAction({type: "legendToggleSelect", name: button.value});
      };
    }
  }
});
