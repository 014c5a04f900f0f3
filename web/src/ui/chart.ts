/** A chart, as one SVG. Its heights are only drawn: each number that it writes is the library's. */

import {
  barY,
  cell,
  dot,
  gridY,
  line,
  type Markish,
  plot,
  pointer,
  pointerX,
  rectY,
  ruleY,
  text,
  tip,
} from "@observablehq/plot";
import type { Chart } from "../protocol";

const LIGHT = {
  paper: "#ffffff",
  ink: "#57534e",
  series: ["#b4432f", "#2a6f97", "#c08a1e", "#3f7d58", "#7b5ea7", "#c2568c", "#57534e", "#2f9c9c"],
  heat: ["#fbf1e4", "#e8a268", "#b4432f", "#4d1a1c"],
};
const DARK = {
  paper: "#211f1e",
  ink: "#b5aea6",
  series: ["#ee8468", "#6db3dd", "#e3b552", "#74b98f", "#b19ad8", "#e58fb8", "#b5aea6", "#63cccc"],
  heat: ["#2e2826", "#7d3a2c", "#e07a55", "#fbe3c0"],
};
const FONT = 12;
const LETTER = 6.8; // about how wide one is
const MOST_DOTS = 45;
const ROW = 19;

type Palette = typeof LIGHT;
type Point = { x: number | string; y: number; series: string; label: string; text: string };

function pointsOf({ series, labels, places, kind }: Chart): Point[] {
  return series.flatMap(({ name, heights, texts }) =>
    labels.map((label, i) => ({
      x: (kind === "heat" ? undefined : places?.[i]) ?? label,
      y: heights[i] ?? Number.NaN,
      series: name,
      label,
      text: texts[i] ?? "",
    })),
  );
}

/** Give as many of the labels as fit in that length. */
function sparse(labels: readonly string[], room: number, each: number): string[] {
  const stride = Math.ceil((labels.length * each) / room);
  return labels.filter((_, i) => i % stride === 0);
}

function widest(labels: readonly string[]): number {
  return LETTER * labels.reduce((most, x) => Math.max(most, x.length), 1);
}

function legend(names: string[], colours: Palette, width: number, top: number) {
  let [x, y] = [0, top];
  const marks = names.map((name, i) => {
    const length = LETTER * name.length + 30;
    if (x && x + length > width) [x, y] = [0, y + ROW];
    x += length;
    return {
      name: `● ${name}`,
      fill: colours.series[i % colours.series.length],
      dx: x - length,
      y,
    };
  });
  return { marks, bottom: names.length ? y + ROW : top };
}

function graph(chart: Chart, colours: Palette, width: number, top: number) {
  const [points, { places, labels, series }] = [pointsOf(chart), chart];
  const marginLeft = 52;
  const key = legend(series.length > 1 ? series.map((x) => x.name) : [], colours, width, top + 4);
  const marginTop = key.bottom + 28;
  const fill = colours.series[0];
  const marks: Markish[] = [gridY({ ticks: 5, strokeOpacity: 0.12 })];
  if (chart.kind === "bars" && places) {
    const [x1, x2] = [(p: Point) => Number(p.x) - 0.42, (p: Point) => Number(p.x) + 0.42];
    marks.push(rectY(points, { x1, x2, y: "y", fill, stroke: fill, strokeWidth: 0.5 }));
  } else if (chart.kind === "bars") {
    marks.push(barY(points, { x: "x", y: "y", fill }));
  } else {
    marks.push(line(points, { x: "x", y: "y", stroke: "series", strokeWidth: 2 }));
    if (labels.length <= MOST_DOTS)
      marks.push(dot(points, { x: "x", y: "y", fill: "series", r: 2.8 }));
  }
  const title = (p: Point) =>
    `${series.length > 1 ? `${p.series}\n` : ""}${chart.across} ${p.label}: ${p.text}`;
  marks.push(
    ruleY([0], { strokeOpacity: 0.5 }),
    text([chart.up], { frameAnchor: "top-left", dx: -marginLeft, dy: -24 }),
    ...key.marks.map(({ name, fill, dx, y }) =>
      text([name], {
        frameAnchor: "top-left",
        dx: dx - marginLeft,
        dy: y - marginTop,
        fill,
        fontWeight: 600,
      }),
    ),
    tip(
      points,
      (series.length > 1 ? pointer : pointerX)({ x: "x", y: "y", title, fill: colours.paper }),
    ),
  );
  const count = Math.min((width - marginLeft) / (widest(labels) + 28), labels.length);
  const isWhole = places?.every(Number.isInteger);
  return {
    marks,
    marginLeft,
    marginTop,
    height: marginTop + Math.min(290, 150 + width / 4),
    color: { domain: series.map((x) => x.name), range: colours.series },
    y: {
      label: null,
      ticks: 5,
      tickSize: 0,
      tickFormat: chart.is_chance ? "~%" : undefined,
    },
    x: places
      ? {
          ticks: Math.max(count - 1, 1),
          tickFormat: (x: number) => (isWhole && x % 1 ? "" : `${x}`),
        }
      : { domain: labels, ticks: sparse(labels, width - marginLeft, widest(labels) + 12) },
  };
}

function heatMap(chart: Chart, colours: Palette, width: number, top: number) {
  const [points, names] = [pointsOf(chart), chart.series.map((x) => x.name)];
  const sorted = points.filter((p) => !Number.isNaN(p.y)).sort((a, b) => a.y - b.y);
  const [low, high] = [sorted[0], sorted.at(-1)];
  const [marginLeft, marginTop] = [Math.min(widest(names) + 34, width / 2), top + 28];
  const rowHeight = Math.min(36, 440 / names.length);
  const fits =
    rowHeight > 15 &&
    (width - marginLeft) / chart.labels.length > widest(points.map((p) => p.text)) + 4;
  const middle = 0.42 * (low?.y ?? 0) + 0.58 * (high?.y ?? 0); // where the ink changes
  const at = { x: "x", y: "series" };
  const title = (p: Point) => `${chart.down} ${p.series}, ${chart.across} ${p.label}\n${p.text}`;
  const scale = `${chart.up}, from ${low?.text ?? "–"} (faint) to ${high?.text ?? "–"} (strong)`;
  const inks = colours === DARK ? ["#f5efe8", "#1c1917"] : ["#1c1917", "#ffffff"];
  const written = inks.map((fill, isHigh) =>
    text(fits ? points.filter((p) => p.y > middle === Boolean(isHigh)) : [], {
      ...at,
      text: "text",
      fill,
    }),
  );
  return {
    marginLeft,
    marginTop,
    height: marginTop + 44 + rowHeight * names.length,
    padding: 0,
    marks: [
      cell(sorted, {
        ...at,
        fill: "y",
        inset: rowHeight > 15 ? 1 : -0.3,
        rx: rowHeight > 15 ? 3 : 0,
      }),
      ...written,
      text([scale], { frameAnchor: "top-left", dx: -marginLeft, dy: -22 }),
      tip(points, pointer({ ...at, title, fill: colours.paper })),
    ],
    color: { type: "linear" as const, range: colours.heat, interpolate: "lab" as const },
    x: {
      domain: chart.labels,
      ticks: sparse(chart.labels, width - marginLeft, widest(chart.labels) + 12),
    },
    y: {
      domain: names,
      label: chart.down,
      tickSize: 0,
      ticks: sparse(names, rowHeight * names.length, 15),
    },
  };
}

/** A chart that `standsAlone`, as a file does, has its title and its own background. */
export function drawn(chart: Chart, width: number, isDark: boolean, standsAlone = false): Element {
  const colours = isDark ? DARK : LIGHT;
  const made = (chart.kind === "heat" ? heatMap : graph)(
    chart,
    colours,
    width,
    standsAlone ? 28 : 0,
  );
  const corner = { frameAnchor: "top-left", dx: -made.marginLeft, dy: 4 - made.marginTop } as const;
  const heading = text(standsAlone ? [chart.title] : [], {
    ...corner,
    fontSize: 14,
    fontWeight: 700,
  });
  return plot({
    ...made,
    width,
    marginBottom: 44,
    marginRight: 12,
    marks: [heading, ...made.marks],
    x: { ...made.x, label: chart.across, labelAnchor: "center", labelArrow: false, tickSize: 0 },
    ariaLabel: `${chart.up}, by ${chart.across}`,
    style: {
      color: colours.ink,
      background: standsAlone ? colours.paper : "none",
      fontSize: `${FONT}px`,
      fontFamily: standsAlone ? "system-ui, sans-serif" : "inherit",
      overflow: "visible",
      padding: standsAlone ? "16px" : "0",
    },
  });
}
