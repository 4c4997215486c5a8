/** The page runs no script, so the chart has its labels once for each of these widths, and shows the widest set that fits. */
export const CHART_WIDTHS = [240, 310, 480, 680, 900] as const;

const LABEL_SETS = CHART_WIDTHS.slice(1).map(
  (width, i) => `.from-${width} { display: none; }
@container (min-width: ${width}px) { .from-${CHART_WIDTHS[i]} { display: none; } .from-${width} { display: inline; } }`,
);

export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --card: #f5f6f9; --text: #1b2030; --dim: #5d6579; --line: #dde0e8;
  --stable: #5b8def; --canary: #f2a413; --superseded: #9aa1b2; --experiment: #21b09a;
  --good: #14793d; --bad: #c62f2f; --warn: #9a5b00;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151c; --card: #1b202b; --text: #e7eaf1; --dim: #98a0b3; --line: #2d3444;
    --stable: #4a78d1; --good: #58c882; --bad: #ff8080; --warn: #f0b455;
  }
}
body {
  max-width: 1000px; margin: 0 auto; padding: 8px 24px 32px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
section + section { margin-top: 40px; border-top: 1px solid var(--line); }
h1 { margin: 20px 0 0; font-size: 26px; }
h2 { margin: 10px 0 0; font-size: 17px; }
p { margin: 6px 0; } code { font-size: 13px; }
small, dt, th, .dim { color: var(--dim); font-size: 13px; font-weight: normal; }
h1 small { margin-left: 8px; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); }
.figures { display: flex; flex-wrap: wrap; gap: 10px; margin: 16px 0; }
.figures div { flex: auto; padding: 10px 14px; border-radius: 8px; background: var(--card); }
dd { margin: 0; } .figures dd { font-size: 20px; font-weight: 600; } dd small { display: block; }
pre { margin: 6px 0 16px; padding: 10px 14px; border-radius: 8px; background: var(--card); font-size: 13px; white-space: pre-wrap; }
pre .key { font-weight: 600; } pre .added { color: var(--good); } pre .removed { color: var(--bad); } pre .omission { color: var(--dim); }

figure { margin: 16px 0 24px; }
.chart { margin-left: 40px; container-type: inline-size; }
.chart > svg { display: block; width: 100%; overflow: visible; font-size: 12px; }
${LABEL_SETS.join('\n')}
svg text { fill: var(--dim); } svg .end { text-anchor: end; } svg .middle { text-anchor: middle; }
svg .step, svg .axis { fill: var(--text); font-weight: 600; }
.band { fill: var(--page); } .band.even { fill: var(--card); }
.stable { --ink: var(--stable); } .canary { --ink: var(--canary); }
.superseded { --ink: var(--superseded); } .experiment { --ink: var(--experiment); } .starting { opacity: 0.35; }
polygon { fill: var(--ink); } path { fill: none; vector-effect: non-scaling-stroke; }
.grid { stroke: var(--text); opacity: 0.2; }
path.asked { stroke: var(--text); stroke-width: 1.5; stroke-dasharray: 4 3; }
line.event { stroke: var(--bad); stroke-width: 1.5; } svg text.event { fill: var(--bad); font-weight: 600; }
svg .axis, svg text.event { paint-order: stroke; stroke: var(--page); stroke-width: 3px; }
figcaption { margin-top: 4px; display: flex; flex-wrap: wrap; gap: 4px 18px; font-size: 13px; } figcaption small { margin-left: auto; }
figcaption i { display: inline-block; width: 12px; height: 12px; margin: 0 6px -1px 0; border-radius: 3px; background: var(--ink); }
figcaption .asked { width: 16px; height: 4px; border-top: 2px dashed; border-radius: 0; }

.table { margin: 8px 0 24px; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--line); text-align: right; }
tr > :first-child { width: 1%; color: var(--dim); } tr > :nth-child(2), .placed tr > :last-child { text-align: left; }
tr.detail { color: var(--dim); } tr.event { color: var(--bad); } td.warn { font-weight: 600; }
td svg { display: inline-block; width: 120px; height: 8px; border-radius: 4px; background: var(--line); }
td rect { fill: var(--canary); }
th, td:nth-child(2), .placed td:last-child { white-space: normal; overflow-wrap: break-word; }
td:nth-child(2) { min-width: 7em; overflow-wrap: anywhere; }
.legend { display: grid; grid-template-columns: max-content 1fr; gap: 2px 14px; margin: -12px 0 24px; color: var(--dim); font-size: 13px; }
.legend dt { color: var(--text); }

/* The columns do not fit here, so each row has its step on one line and its figures, each under its heading, on the next. */
@media (max-width: 860px) {
  body { padding-inline: 16px; }
  h1 small { display: block; margin: 0; }
  .figures div { flex: 1 1 120px; }
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; align-items: end; gap: 2px 0; padding: 8px 0; border-bottom: 1px solid var(--line); }
  tr.headings, td:empty { display: none; }
  figcaption small { margin: 0; }
  td { flex: 0 0 15%; padding: 0; border: 0; text-align: left; }
  tr > td:first-child { flex: none; align-self: start; width: 28px; padding: 0; }
  tr > td:nth-child(2) { flex: 1 0 calc(100% - 28px); min-width: 0; padding: 0; font-weight: 600; }
  td[data-heading]::before { content: attr(data-heading); display: block; color: var(--dim); font-size: 12px; font-weight: normal; }
  td.bar { order: 1; flex-basis: 100%; padding: 0; } td svg { display: block; width: 100%; height: 6px; }
  td[data-heading="time"] { flex-basis: 22%; } td[data-heading="abort"] { flex-basis: 18%; }
  td[data-heading^="at "] { flex-basis: 33%; padding-right: 6px; box-sizing: border-box; }
  td[data-heading="share"] { flex-basis: 20%; } td[data-heading="fewest available"] { flex-basis: 35%; }
  td[data-heading="fewest available"] ~ td { flex-basis: 30%; }
  td[data-heading="fewest available"] ~ td[data-heading^="canary by"] { flex-basis: 100%; }
}
`;
